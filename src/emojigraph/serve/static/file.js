// Exports go in. Their report comes out, and so do their rows with predictions.
import { onModel, route } from "./models.js";
import { byId, element, request } from "./page.js";

const MOST_BYTES = 10_000_000;
const input = byId("file"), drop = byId("drop"), frame = byId("report");
const value = (id) => byId(id).value.trim();
const problem = (error) => element("span", { className: "problem" },
  error.message.replaceAll("--text", "the text column").replace(/Try --by/, "Try").replaceAll("--by", "“Compare by”"));
let files = [];

// Gives the answer for the present files and settings, and asks only when those have changed. Null if it failed.
function answer(path, settings, show) {
  let last = {};
  return () => {
    const query = new URLSearchParams({ text: value("text-column"), ...settings() });
    for (const file of files) { query.append("filename", file.name); query.append("size", file.size); }
    const address = `${path()}?${query}`, body = new Blob(files);
    if (last.address === address && last.files === files) return last.url;
    const own = { address, files }, ifLast = (action) => last === own && action();
    last.url?.then(URL.revokeObjectURL);
    last = own;
    show.waiting();
    own.url = (async () => {
      try {
        if (body.size > MOST_BYTES) throw new Error("That is over 10 MB. Use the commands: emojigraph report, emojigraph predict");
        const response = await request(address, { method: "POST", body }), url = URL.createObjectURL(await response.blob());
        ifLast(() => show.done(url, response.headers));
        return url;
      } catch (error) {
        ifLast(() => { own.address = null; show.failed(error); });
        return null;
      }
    })();
    return own.url;
  };
}

const predictions = answer(() => route("file"), () => ({ to: value("format") }), {
  waiting: () => byId("read").replaceChildren(element("p", {}, `Reading ${files.map((file) => file.name).join(", ")}…`)),
  failed: (error) => byId("read").replaceChildren(element("p", {}, problem(error))),
  done(url, headers) {
    const columns = Object.entries(JSON.parse(headers.get("X-Columns"))).map(([role, name]) => `${role} from “${name}”`);
    byId("read").replaceChildren(
      element("p", {}, `Read ${headers.get("X-Rows")} rows of ${files.map((file) => file.name).join(", ")}: ${columns.join(", ")}.`),
      element("ul", { className: "soft" }, ...JSON.parse(headers.get("X-Notes")).map((note) => element("li", {}, note))));
  },
});

const report = answer(() => "v1/report", () => ({ by: value("by-column") }), {
  waiting: () => showReport(null, "Making the report…"),
  failed: (error) => showReport(null, problem(error)),
  done: (url) => showReport(url, ""),
});

function showReport(url, told) {
  frame.hidden = byId("open-report").hidden = !url;
  if (url) frame.contentWindow.location.replace(byId("open-report").href = url); // setting src would give Back a step
  byId("reporting").replaceChildren(told);
}

const stem = () => (files.length > 1 ? "posts" : files[0].name.replace(/\.[^.]*$/, ""));
const resultsName = () => `${stem()}-${value("model")}.${value("format")}`;

async function send() {
  byId("csv-note").hidden = value("format") !== "csv";
  byId("saving").hidden = !files.length;
  if (!files.length) return;
  byId("download").textContent = `Download ${resultsName()}`;
  if (await predictions()) report();
  else showReport(null, "");
}

function take(chosen) {
  if (!chosen.length) return;
  files = [...chosen];
  byId("text-column").value = byId("by-column").value = "";
  showReport(null, "");
  send();
}

// The buttons stay in place while an answer is on its way, so no click and no focus is lost.
for (const [id, url, name] of [["download", predictions, resultsName], ["save-report", report, () => `${stem()}-report.html`]]) {
  byId(id).addEventListener("click", async () => {
    const download = name(), href = await url();
    if (href) element("a", { href, download }).click();
  });
}
input.addEventListener("change", () => take(input.files));
for (const id of ["format", "text-column", "by-column"]) byId(id).addEventListener("change", send);
onModel(send);
// The whole page takes a drop, or a near miss would make the browser open the file instead.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", type === "dragover");
    if (type === "drop") { input.files = event.dataTransfer.files; drop.scrollIntoView(); take(input.files); }
  });
}
