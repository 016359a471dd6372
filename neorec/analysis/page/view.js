// Which part of the map is in view, and how the mouse, fingers and keys move it.

const canvas = byId("map");
const MARGIN = 40;
const MOST_ZOOM = 64;
const KEY_STEP = 60; // pixels
const CLICK_TOLERANCE = 5; // pixels that a pointer may move and still click

const [xRange, yRange] = ["x", "y"].map((axis) => {
  const sorted = Float64Array.from(movies, (movie) => movie[axis]).sort();
  return { low: sorted[0], high: sorted.at(-1), middle: (sorted[0] + sorted.at(-1)) / 2 };
});

// The point in the middle of the canvas. At zoom 1 the whole map fits, whatever the canvas's size.
const WHOLE = { x: xRange.middle, y: yRange.middle, zoom: 1 };
const view = { ...WHOLE };

const gap = (a, b) => Math.hypot(a.left - b.left, a.top - b.top);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function pixelsPerUnit() {
  const fit = (pixels, { low, high }) => Math.max(pixels - 2 * MARGIN, MARGIN) / (high - low || 1);
  return view.zoom * Math.min(fit(canvas.clientWidth, xRange), fit(canvas.clientHeight, yRange));
}

function setView({ x, y, zoom = view.zoom }) {
  Object.assign(view, { x: clamp(x, xRange.low, xRange.high), y: clamp(y, yRange.low, yRange.high), zoom });
  draw();
}

function pan(right, down) {
  setView({ x: view.x - right / pixelsPerUnit(), y: view.y + down / pixelsPerUnit() });
}

// The spot at `left` and `top` stays where it is.
function zoomBy(factor, left = canvas.clientWidth / 2, top = canvas.clientHeight / 2) {
  const zoom = clamp(view.zoom * factor, 1, MOST_ZOOM);
  const shift = (1 - view.zoom / zoom) / pixelsPerUnit();
  setView({
    x: view.x + (left - canvas.clientWidth / 2) * shift,
    y: view.y - (top - canvas.clientHeight / 2) * shift,
    zoom,
  });
}

function movieAt(spot, reach) {
  let [closest, least] = [null, Infinity];
  for (const movie of movies) {
    const distance = gap(movie, spot);
    if (distance < movie.radius + reach && distance < least) [closest, least] = [movie, distance];
  }
  return closest;
}

// Pointers

const pointers = new Map(); // those that are down, each with its latest spot
let travelled = 0;

function positionOf(event) {
  const box = canvas.getBoundingClientRect();
  return { left: event.clientX - box.left, top: event.clientY - box.top };
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, positionOf(event));
  travelled = pointers.size > 1 ? Infinity : 0;
};
canvas.onpointermove = (event) => {
  const [from, to] = [pointers.get(event.pointerId), positionOf(event)];
  if (!from) return showTooltip(movieAt(to, 5), to);
  const other = [...pointers.values()].find((spot) => spot !== from);
  pointers.set(event.pointerId, to);
  travelled += gap(from, to);
  pan((to.left - from.left) / pointers.size, (to.top - from.top) / pointers.size);
  if (other) zoomBy(gap(to, other) / gap(from, other) || 1, (to.left + other.left) / 2, (to.top + other.top) / 2);
};
canvas.onpointerup = (event) => {
  if (travelled < CLICK_TOLERANCE) choose(movieAt(positionOf(event), event.pointerType === "touch" ? 14 : 5));
};
canvas.onlostpointercapture = (event) => pointers.delete(event.pointerId);
canvas.onpointerleave = () => showTooltip(null);
canvas.parentElement.onwheel = (event) => {
  event.preventDefault();
  const { left, top } = positionOf(event);
  // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
  zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), left, top);
};

// Keys and buttons

const KEYS = {
  ArrowLeft: () => pan(KEY_STEP, 0),
  ArrowRight: () => pan(-KEY_STEP, 0),
  ArrowUp: () => pan(0, KEY_STEP),
  ArrowDown: () => pan(0, -KEY_STEP),
  "+": () => zoomBy(2),
  "=": () => zoomBy(2),
  "-": () => zoomBy(1 / 2),
  0: () => showAll(),
  Enter: () => choose(movieAt({ left: canvas.clientWidth / 2, top: canvas.clientHeight / 2 }, Infinity)),
  Escape: () => choose(null),
};
canvas.onkeydown = (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
byId("zoom-in").onclick = KEYS["+"];
byId("zoom-out").onclick = KEYS["-"];
byId("reset").onclick = KEYS[0];
window.onresize = () => draw();
