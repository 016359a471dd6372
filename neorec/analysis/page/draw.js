// Drawing: dots and titles on the canvas, and badges, the mark and the tooltip above it.

const context = canvas.getContext("2d");
const INK = "#1c2430";
const FAINT = "#6f7987";
const MOST_TITLES = 45;
const MOST_TITLES_TRIED = 1500;
const BADGE_GAP = 24; // pixels between the centres of two badges

const within = (pixels, extent) => pixels >= 0 && pixels * devicePixelRatio <= extent;
const inSight = ({ left, top }) => within(left, canvas.width) && within(top, canvas.height);
const place = (node, { left, top }) => Object.assign(node.style, { left: `${left}px`, top: `${top}px` });

const chosenAndNeighbours = () => (state.chosen ? [state.chosen, ...neighboursOf(state.chosen)] : []);

function isEmphasised(movie) {
  if (state.matches) return state.matches.has(movie);
  if (chosenAndNeighbours().includes(movie)) return true;
  if (state.group) return state.group.has(movie);
  return !highlighting() || movie.watched || Boolean(movie.rank);
}

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  const scale = pixelsPerUnit();
  for (const movie of movies) {
    movie.left = width / 2 + (movie.x - view.x) * scale;
    movie.top = height / 2 - (movie.y - view.y) * scale;
  }
  const visible = movies.filter(inSight);
  const [front, back] = [visible.filter(isEmphasised), visible.filter((movie) => !isEmphasised(movie))];
  const filtered = state.group || state.matches;
  const size = clamp(Math.min(width, height) * view.zoom / 800, 0.5, 1); // Dots shrink with the map.
  context.globalAlpha = filtered ? 0.12 : 0.3;
  for (const movie of back) drawDot(movie, size, movie.colour);
  context.globalAlpha = 0.85;
  for (const movie of front) drawDot(movie, size, state.group?.colour ?? movie.colour);
  context.globalAlpha = 1;
  const titled = [...chosenAndNeighbours().filter(inSight), ...front, ...(filtered ? [] : back)];
  drawTitles(titled, placeBadges(), width);
  drawReferences(width, height);
  byId("mark").hidden = !state.chosen;
  if (state.chosen) place(byId("mark"), state.chosen);
  byId("zoom").value = `${Number(view.zoom.toFixed(1))}×`;
  byId("zoom-in").ariaDisabled = view.zoom === MOST_ZOOM;
  byId("zoom-out").ariaDisabled = view.zoom === 1;
  showTooltip(null);
}

function drawDot(movie, size, fillStyle) {
  Object.assign(context, { fillStyle, strokeStyle: INK, lineWidth: 1.2 });
  context.beginPath();
  context.arc(movie.left, movie.top, movie.radius * size, 0, 2 * Math.PI);
  context.fill();
  if (movie.watched && highlighting()) context.stroke();
}

function drawText(text, x, y, colour) {
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 3, fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

// A badge that would cover another moves along a spiral to a free spot, with a line to its dot.
function placeBadges() {
  const taken = [];
  const free = (spot) => inSight(spot) && taken.every((other) => gap(other, spot) >= BADGE_GAP);
  for (const movie of recommended) {
    movie.badge.hidden = !(highlighting() && inSight(movie));
    if (movie.badge.hidden) continue;
    let spot = movie;
    for (let step = 0; !free(spot) && step < 500; step++) {
      const radius = BADGE_GAP + step / 2;
      spot = { left: movie.left + radius * Math.cos(step), top: movie.top + radius * Math.sin(step) };
    }
    taken.push(spot);
    place(movie.badge, spot);
    Object.assign(context, { strokeStyle: INK, lineWidth: 1 });
    context.stroke(new Path2D(`M ${movie.left} ${movie.top} L ${spot.left} ${spot.top}`));
  }
  return taken;
}

// Writes the candidates' titles in order, and skips each that would cover a title or a badge.
function drawTitles(candidates, badges, width) {
  const taken = badges.map(({ left, top }) => ({ x: left, y: top, half: 0 }));
  for (const movie of new Set(candidates.slice(0, MOST_TITLES_TRIED))) {
    if (taken.length >= MOST_TITLES + badges.length) break;
    const chosen = movie === state.chosen;
    const name = movie.title.replace(/\s+\(.*$/, "").replace(/^(.*), (The|An?)$/, "$2 $1");
    const text = name.length > 28 ? `${name.slice(0, 26)}…` : name;
    context.font = `${chosen ? "bold 13px" : "11px"} system-ui, sans-serif`;
    const half = context.measureText(text).width / 2;
    const [x, y] = [clamp(movie.left, half, width - half), movie.top - (chosen ? 22 : movie.radius) - 7];
    const covers = (box) => Math.abs(box.x - x) < box.half + half + 14 && Math.abs(box.y - y) < 24;
    if (!chosen && taken.some(covers)) continue;
    taken.push({ x, y, half });
    drawText(text, x, y, isEmphasised(movie) ? INK : FAINT);
  }
}

function drawReferences(width, height) {
  context.font = "bold 14px system-ui, sans-serif";
  for (const { name, x, y } of references) {
    const text = `toward ${name}`;
    const reach = (width - context.measureText(text).width) / 2 - 12;
    drawText(text, width / 2 + x * reach, height / 2 - y * (height / 2 - (y < 0 ? 60 : 20)), INK);
  }
}

function showTooltip(movie, spot) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !movie;
  if (!movie) return;
  tooltip.replaceChildren(...description(movie));
  place(tooltip, {
    left: clamp(spot.left + 14, 0, canvas.clientWidth - tooltip.offsetWidth),
    top: clamp(spot.top + 14, 0, canvas.clientHeight - tooltip.offsetHeight),
  });
}
