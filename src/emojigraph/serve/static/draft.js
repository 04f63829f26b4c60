// The post that is being typed: its prediction, its tokens' contributions, and emojis to add.
import { chosen, onModel, route } from "./models.js";
import { byId, element, json, latest } from "./page.js";

const SHOWN_CLASSES = 6, MANY_TOKENS = 40;
const percent = (share) => `${Math.round(100 * share)}%`;
const post = byId("post"), title = byId("title"), results = byId("results");

function showPrediction(found) {
  const verdict = ({ label, probabilities }) => (label === null ? "no text" : `${label} ${percent(probabilities[label])}`);
  byId("verdict").append(element("b", {}, verdict(found)), element("small", {}, ` Without emojis: ${verdict(found.without_emojis)}`));
  const ranked = Object.entries(found.probabilities).sort((a, b) => b[1] - a[1]).slice(0, SHOWN_CLASSES);
  if (ranked[0][0] !== found.label) byId("verdict").append(element("small", {}, " The label favours a rare class, so it need not be the likeliest."));
  byId("probabilities").append(...ranked.map(([name, value]) =>
    element("label", { className: "bar" }, element("span", {}, name), element("progress", { value }), element("span", {}, percent(value)))));
}

// A long post is shown as running text, with its figures in the tooltips.
function showTokens({ explained, contributions }) {
  byId("explained").textContent = ` towards ${explained}`;
  byId("tokens").classList.toggle("running", contributions.length > MANY_TOKENS);
  const strongest = Math.max(...contributions.map((part) => Math.abs(part.contribution)), contributions.length > MANY_TOKENS ? 0.01 : 1);
  byId("tokens").append(...contributions.flatMap(({ text, kind, start, contribution }, i) => {
    const figure = `${contribution < 0 ? "−" : "+"}${Math.abs(contribution).toFixed(2)}`;
    const item = element("li", { title: `${kind}: ${figure} towards ${explained}` }, element("bdi", {}, text), element("small", {}, figure));
    item.style.background = `rgba(${contribution < 0 ? "220,95,70" : "70,120,230"},${0.5 * Math.abs(contribution) / strongest})`;
    return start === contributions[i - 1]?.end ? [item] : [" ", item];
  }));
}

const adding = (emoji, title = `Add ${emoji}`) => element("button", {
  title,
  onclick() {
    post.setRangeText(emoji, post.selectionStart, post.selectionEnd, "end");
    post.focus();
    changed();
  },
}, emoji);

function showLifts(lifts) {
  if (lifts.length) byId("lifts").append(...lifts.map((lift) => adding(lift.emoji, lift.note)), element("small", {}, lifts[0].note));
}

function draft() {
  const { name, task, parts, classes } = chosen(), inputs = [...byId("columns").querySelectorAll("input")];
  const columns = Object.fromEntries(inputs.map((input) => [input.name, input.value]));
  if (parts.includes("title")) columns.title = title.value;
  return { name, platform: byId("platform").value, body: { text: post.value, columns, label: task === "popularity" ? classes.at(-1) : null } };
}

const update = latest(async () => {
  const asked = draft(), { text, columns } = asked.body, words = `${columns.title ?? ""}\n${text}`.trim();
  const isCurrent = () => JSON.stringify(draft()) === JSON.stringify(asked);
  try {
    const [found, suggested] = words ? await Promise.all([json(route("explain"), asked.body), json(route("predict", asked.platform), { texts: [words] })]) : [];
    if (!isCurrent()) return;
    clear();
    if (found && found.label !== null) {
      showPrediction(found);
      showTokens(found);
      showLifts(found.emojis_to_add ?? []);
      byId("suggestions").append(...suggested.predictions[0].categories.map((emoji) => adding(emoji)));
    }
    byId("problem").textContent = found?.warning ?? "";
  } catch (error) {
    if (!isCurrent()) return;
    byId("problem").textContent = error.message;
  }
  results.style.minHeight = "";
});

function clear() {
  for (const id of ["verdict", "probabilities", "tokens", "explained", "suggestions", "lifts", "problem"]) byId(id).replaceChildren();
}

// The results go at once, and keep their room, so that the page does not jump at every key.
function changed() {
  results.style.minHeight = `${results.offsetHeight}px`;
  clear();
  post.style.height = "";
  post.style.height = `${post.scrollHeight + 2}px`;
  update();
}

function showFields() {
  const { parts, columns } = chosen(), names = [...parts.filter((part) => part === "reply"), ...columns];
  byId("title-field").hidden = !parts.includes("title");
  byId("columns").replaceChildren(...names.map((name) => element("label", {}, `${name} `, element("input", { name, oninput: changed }))));
  changed();
}

onModel(showFields);
byId("platform").addEventListener("change", changed);
for (const field of [post, title]) field.addEventListener("input", changed);
addEventListener("pageshow", changed); // by then, Back has put the old text in again
post.setSelectionRange(post.value.length, post.value.length);
showFields();
