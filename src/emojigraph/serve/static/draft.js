// The post that is being typed: its prediction, its tokens' contributions, and emojis to add.
import { byId, element, json, latest, route } from "./page.js";

const SHOWN_CLASSES = 6;
const percent = (share) => `${Math.round(100 * share)}%`;
const post = byId("post");
const { models } = await json("v1/models");

function showPrediction(found) {
  const verdict = ({ label, probabilities }) => (label === null ? "no text" : `${label} ${percent(probabilities[label])}`);
  byId("verdict").replaceChildren(...(found.label === null ? [] : [
    element("b", {}, verdict(found)),
    element("small", {}, ` Without emojis: ${verdict(found.without_emojis)}`),
  ]));
  const ranked = Object.entries(found.probabilities).sort((a, b) => b[1] - a[1]).slice(0, SHOWN_CLASSES);
  byId("probabilities").replaceChildren(...ranked.map(([name, value]) =>
    element("label", { className: "bar" }, element("span", {}, name), element("progress", { value }), element("span", {}, percent(value)))));
}

function showTokens(found) {
  byId("explained").textContent = found.explained ?? "the label";
  const strongest = Math.max(1, ...found.contributions.map((part) => Math.abs(part.contribution)));
  byId("tokens").replaceChildren(...found.contributions.map(({ text, kind, contribution }) => {
    const title = `${kind}: ${contribution < 0 ? "against" : "towards"} ${found.explained}`;
    const item = element("li", { title }, element("bdi", {}, text), element("small", {}, `${contribution < 0 ? "−" : "+"}${Math.abs(contribution).toFixed(2)}`));
    item.style.background = `rgba(${contribution < 0 ? "200,85,61" : "36,87,197"},${0.45 * Math.abs(contribution) / strongest})`;
    return item;
  }));
}

function showSuggestions(emojis, advice) {
  byId("suggestions").replaceChildren(...emojis.map((emoji) => element("button", {
    title: `Add ${emoji}`,
    onclick: () => { post.value += emoji; post.focus(); update(); },
  }, emoji)));
  byId("advice").textContent = advice;
}

const update = latest(async () => {
  const text = post.value;
  const columns = Object.fromEntries([...byId("columns").querySelectorAll("input")].map((input) => [input.name, input.value]));
  try {
    const [found, suggested] = await Promise.all([
      json(route("explain"), { text, columns }),
      json(route("predict", byId("platform").value), { texts: [text] }),
    ]);
    showPrediction(found);
    showTokens(found);
    const lifts = found.emojis_to_add ?? [];
    showSuggestions(lifts.length ? lifts.map((lift) => lift.emoji) : suggested.predictions[0].categories ?? [], lifts[0]?.note ?? "");
    byId("problem").textContent = found.warning ?? "";
  } catch (error) {
    for (const id of ["verdict", "probabilities", "tokens", "suggestions", "advice"]) byId(id).replaceChildren();
    byId("problem").textContent = error.message;
  }
});

function chooseModel() {
  const { columns } = models.find((model) => model.name === byId("model").value);
  byId("columns").replaceChildren(...columns.map((name) => element("label", {}, `${name} `, element("input", { name, oninput: update }))));
  update();
}

byId("model").append(...models.map(({ name }) => element("option", { value: name }, name)));
if (models[0].card) byId("model").value = "sentiment";
byId("model").addEventListener("change", chooseModel);
byId("platform").addEventListener("change", update);
post.addEventListener("input", update);
chooseModel();
