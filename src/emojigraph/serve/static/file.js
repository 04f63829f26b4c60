// An export goes in, and a link to it with predictions comes out.
import { byId, element, latest, request, route } from "./page.js";

const MOST_BYTES = 10_000_000;
const input = byId("file"), drop = byId("drop"), download = byId("download");
let address = "";

const send = latest(async () => {
  const [file] = input.files;
  if (!file) return;
  const to = byId("format").value, model = byId("model").value;
  download.textContent = `Reading ${file.name}…`;
  try {
    if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 10 MB. Use the command: emojigraph predict`);
    const query = new URLSearchParams({ filename: file.name, to, text: byId("text-column").value.trim() });
    const response = await request(`${route("file")}?${query}`, { method: "POST", body: file });
    URL.revokeObjectURL(address);
    address = URL.createObjectURL(await response.blob());
    const name = `${file.name.replace(/\.[^.]*$/, "")}-${model}.${to}`;
    download.replaceChildren(
      element("a", { href: address, download: name }, `Download ${name}`),
      ` (${response.headers.get("X-Rows")} rows). `,
      element("small", {}, JSON.parse(response.headers.get("X-Notes")).join(" ")),
    );
  } catch (error) {
    download.replaceChildren(element("span", { className: "problem" }, error.message.replaceAll("--text", "the text column")));
  }
});

for (const id of ["file", "format", "model", "text-column"]) byId(id).addEventListener("change", send);
// The whole page takes a drop, or a near miss would make the browser open the file instead.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", type === "dragover");
    if (type === "drop") { input.files = event.dataTransfer.files; drop.scrollIntoView(); send(); }
  });
}
