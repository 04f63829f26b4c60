// The emoji map: move, zoom and search.
import { onModel, route } from "./models.js";
import { byId, json, latest } from "./page.js";

const SVG = "http://www.w3.org/2000/svg";
const CLICK_REACH = 5; // pixels
const map = byId("map"), search = byId("search");
const { emojis } = await json("v1/map");
const extent = (axis) => Math.max(...emojis.map((point) => point[axis])) + 30;
const whole = { x: extent("x") / 2, y: extent("y") / 2, width: extent("x") };
let view = { ...whole }, dragged = 0;

function show({ x, y, width }) {
  view = { x: Math.min(Math.max(x, 0), 2 * whole.x), y: Math.min(Math.max(y, 0), 2 * whole.y), width: Math.min(Math.max(width, 150), whole.width) };
  const height = view.width * whole.y / whole.x;
  map.setAttribute("viewBox", `${view.x - view.width / 2} ${view.y - height / 2} ${view.width} ${height}`);
}
const zoom = (factor) => show({ ...view, width: view.width / factor });
const move = (right, down) => show({ ...view, x: view.x + right, y: view.y + down });

const plain = (text) => text.toLowerCase().replace(/[\u{fe0f}\u{1f3fb}-\u{1f3ff}]/gu, "");
const wordsIn = (text) => ` ${(text.match(/[\p{L}\p{N}]+/gu) ?? []).join(" ")} `;

const find = latest(async () => {
  const query = plain(search.value.trim()), words = wordsIn(query);
  const isNamed = (point) => plain(point.emoji) === query || plain(point.name) === query;
  const hasWords = (point) => words.trim() && wordsIn(plain(`${point.name} ${point.keywords}`)).includes(words);
  let found = query ? [...emojis.filter(isNamed), ...emojis.filter(hasWords)] : [];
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
  point.node.addEventListener("click", () => {
    if (dragged > CLICK_REACH) return;
    search.value = point.emoji;
    find();
  });
}

// One finger that moves up or down scrolls the page. A mouse, or two fingers, move the map.
const pointers = new Map();
const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
map.addEventListener("pointerdown", (event) => {
  if (!pointers.size) dragged = 0;
  pointers.set(event.pointerId, event);
});
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => pointers.delete(event.pointerId));
addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId), other = [...pointers.values()].find((pointer) => pointer !== last);
  if (!last) return;
  const scale = map.getScreenCTM().a * pointers.size;
  move((last.clientX - event.clientX) / scale, (last.clientY - event.clientY) / scale);
  if (other) zoom(apart(event, other) / (apart(last, other) || 1));
  dragged += apart(event, last);
  pointers.set(event.pointerId, event);
});
map.addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault(), { passive: false });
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
onModel(find);
show(whole);
