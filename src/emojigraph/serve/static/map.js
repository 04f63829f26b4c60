// The emoji map: move, zoom and search.
import { byId, json, latest, route } from "./page.js";

const SVG = "http://www.w3.org/2000/svg";
const map = byId("map"), search = byId("search");
const { emojis } = await json("v1/map");
const extent = (axis) => Math.max(...emojis.map((point) => point[axis])) + 30;
const whole = { x: extent("x") / 2, y: extent("y") / 2, width: extent("x") };
let view = { ...whole };

function show({ x, y, width }) {
  view = { x: Math.min(Math.max(x, 0), 2 * whole.x), y: Math.min(Math.max(y, 0), 2 * whole.y), width: Math.min(Math.max(width, 150), whole.width) };
  const height = view.width * whole.y / whole.x;
  map.setAttribute("viewBox", `${view.x - view.width / 2} ${view.y - height / 2} ${view.width} ${height}`);
}
const zoom = (factor) => show({ ...view, width: view.width / factor });
const move = (right, down) => show({ ...view, x: view.x + right, y: view.y + down });

const find = latest(async () => {
  const query = search.value.trim().toLowerCase().replaceAll("\ufe0f", "");
  const matches = (point) => point.emoji.replaceAll("\ufe0f", "") === query || point.name === query;
  let found = query ? [...emojis.filter(matches), ...emojis.filter((point) => `${point.name} ${point.keywords}`.toLowerCase().includes(query))] : [];
  let told = "";
  if (query) {
    try {
      const { neighbours } = await json(route("similar"), { token: search.value.trim(), top: 8 });
      const of = (kind) => neighbours.filter((neighbour) => neighbour.kind === kind).map((neighbour) => neighbour.token);
      found = [...found, ...of("emoji").flatMap((emoji) => emojis.filter((point) => point.emoji === emoji))];
      told = `Nearest: ${of("emoji").join(" ")} ${of("word").join(", ")}`;
    } catch (error) {
      told = found.length ? "" : error.message;
    }
  }
  byId("neighbours").textContent = told;
  map.classList.toggle("searched", found.length > 0);
  for (const point of emojis) point.node.classList.toggle("found", found.includes(point));
  show(found.length ? { ...found[0], width: 500 } : whole);
});

for (const point of emojis) {
  point.node = map.appendChild(document.createElementNS(SVG, "text"));
  for (const axis of ["x", "y"]) point.node.setAttribute(axis, point[axis]);
  point.node.append(point.emoji, Object.assign(document.createElementNS(SVG, "title"), { textContent: point.name }));
  point.node.addEventListener("click", () => { search.value = point.emoji; find(); });
}

let last = null;
map.addEventListener("pointerdown", (event) => { last = event; });
map.addEventListener("pointermove", (event) => {
  if (!event.buttons || event.pointerId !== last?.pointerId) return;
  const scale = map.getScreenCTM().a;
  move((last.clientX - event.clientX) / scale, (last.clientY - event.clientY) / scale);
  last = event;
});
map.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
}, { passive: false });
map.addEventListener("keydown", (event) => {
  const step = view.width / 8;
  const action = {
    ArrowLeft: () => move(-step, 0), ArrowRight: () => move(step, 0), ArrowUp: () => move(0, -step), ArrowDown: () => move(0, step),
    "+": () => zoom(1.5), "=": () => zoom(1.5), "-": () => zoom(1 / 1.5),
  }[event.key];
  if (action && !event.ctrlKey && !event.metaKey) { event.preventDefault(); action(); }
});
byId("zoom-in").addEventListener("click", () => zoom(1.5));
byId("zoom-out").addEventListener("click", () => zoom(1 / 1.5));
byId("zoom-reset").addEventListener("click", () => show(whole));
search.addEventListener("input", find);
byId("model").addEventListener("change", find);
show(whole);
