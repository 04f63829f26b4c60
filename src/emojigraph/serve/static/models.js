// The chosen model. The address holds its name, so that Back, a reload and a shared link all keep it.
import { byId, element, json } from "./page.js";

const { models } = await json("v1/models");
const select = byId("model");

export const chosen = () => models.find((model) => model.name === select.value);
export const route = (action, model = select.value) => `v1/models/${encodeURIComponent(model)}/${action}`;
export const onModel = (listener) => select.addEventListener("change", listener);

function describe() {
  const { predicts, languages, trust, card } = chosen();
  const known = languages.length ? `Scored in ${languages.join(", ")}.` : "It knows the languages of the posts that it was trained on.";
  byId("about").textContent = `Predicts ${predicts}. ${known} ${card ? "" : trust[0]}`;
  byId("trust").replaceChildren(...trust.map((line) => element("li", {}, line)));
}

select.append(...models.map(({ name }) => element("option", { value: name }, name)));
select.value = new URLSearchParams(location.search).get("model");
select.value ||= models[0].card ? "sentiment" : models[0].name;
onModel(() => {
  history.replaceState(null, "", `?${new URLSearchParams({ model: select.value })}`);
  describe();
});
describe();
