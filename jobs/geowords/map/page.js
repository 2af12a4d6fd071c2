"use strict";
// The map is the unit square of Web Mercator, repeated east and west.
const $ = (id) => document.getElementById(id);
const linesOf = (id) => $(id).textContent.split("\n").filter(Boolean);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const brief = (score) => score.toLocaleString("en", {maximumFractionDigits: Math.abs(score) < 10 ? 1 : 0});

// tools/make-outline describes the format.
function readOutline(line) {
  const numbers = [];
  for (let at = 1, number = 0, shift = 0; at < line.length; ++at) {
    const group = line.charCodeAt(at) - 63;
    number |= (group & 31) << shift;
    shift += 5;
    if (group >= 32) continue;
    numbers.push((numbers.at(-2) ?? 0) + (number & 1 ? ~(number >> 1) : number >> 1));
    number = shift = 0;
  }
  const path = new Path2D();
  for (let at = 0; at < numbers.length; at += 2) {
    const latitude = clamp(numbers[at + 1] / 100, -85.0511, 85.0511) * Math.PI / 180;
    path.lineTo(0.5 + numbers[at] / 36000, 0.5 - Math.asinh(Math.tan(latitude)) / (2 * Math.PI));
  }
  return path;
}

const land = new Path2D();
const borders = new Path2D();
for (const line of linesOf("outline")) (line[0] === "L" ? land : borders).addPath(readOutline(line));

const tiles = new Map();  // By "column row".
const words = new Map();  // Each word's rows.
const rows = linesOf("rows").map((line) => {
  const [quadkey, count, pmi, score, escaped] = line.split(" ");
  const bits = (bit) => [...quadkey].reduce((number, digit) => 2 * number + ((digit >> bit) & 1), 0);
  const [x, y, word] = [bits(0), bits(1), decodeURIComponent(escaped)];
  if (!tiles.has(`${x} ${y}`)) tiles.set(`${x} ${y}`, {quadkey, x, y, rows: []});
  if (!words.has(word)) words.set(word, []);
  const row = {tile: tiles.get(`${x} ${y}`), word, count: +count, pmi, score: +score};
  row.tile.rows.push(row);
  words.get(word).push(row);
  return row;
});
const across = 2 ** (rows[0]?.tile.quadkey.length ?? 0);

const canvas = $("map");
const view = {x: 0.5, y: 0.5, scale: 1};  // The point in the middle, and the map's width in pixels.
let shown = [];                           // One row for each coloured tile.
let highest = 1;
let sought = "";
let hovered = null;

// `level` is from -1 to 1.
function colour(level) {
  const stops = [[33, 102, 172], [146, 197, 222], [255, 247, 214], [250, 160, 75], [176, 24, 43]];
  const at = 2 * (level + 1);
  const below = Math.min(3, Math.floor(at));
  return `rgb(${stops[below].map((part, i) => Math.round(part + (stops[below + 1][i] - part) * (at - below)))})`;
}
// Scores span orders of magnitude, so colours follow their square roots.
const levelOf = (score) => Math.sign(score) * Math.sqrt(Math.abs(score) / highest);

function drawTiles(pen, left, top) {
  const size = view.scale / across;
  const side = Math.max(size, 3);
  for (const {tile, word, score} of shown) {
    const [x, y] = [left + tile.x * size, top + tile.y * size];
    if (x > innerWidth || y > innerHeight || x + side < 0 || y + side < 0) continue;
    pen.globalAlpha = 0.8;
    pen.fillStyle = colour(levelOf(score));
    pen.fillRect(x, y, side, side);
    pen.globalAlpha = 1;
    pen.strokeStyle = tile === hovered ? "#000" : "#0003";
    if (size > 8) pen.strokeRect(x + 0.5, y + 0.5, size - 1, size - 1);
    if (size < 36) continue;
    pen.fillStyle = Math.abs(levelOf(score)) > 0.85 ? "#fff" : "#1d2733";
    pen.fillText(sought ? brief(score) : word, x + size / 2, y + size / 2, size - 4);
  }
}

function draw() {
  canvas.width = innerWidth * devicePixelRatio;
  canvas.height = innerHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "#d5e3ec";
  pen.fillRect(0, 0, innerWidth, innerHeight);
  pen.font = `${clamp(view.scale / across / 5.5, 10, 18)}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const top = innerHeight / 2 - view.y * view.scale;
  const lefts = [];
  // One more copy on each side, for land that reaches over the date line.
  for (let left = (innerWidth / 2 - view.x * view.scale) % view.scale - 2 * view.scale;
       left < innerWidth + view.scale; left += view.scale) lefts.push(left);
  for (const left of lefts) {
    pen.save();
    pen.transform(view.scale, 0, 0, view.scale, left, top);
    pen.lineWidth = 0.8 / view.scale;
    pen.fillStyle = "#f4f3ef";
    pen.strokeStyle = "#76828e";
    pen.fill(land, "evenodd");
    pen.stroke(land);
    pen.stroke(borders);
    pen.restore();
  }
  for (const left of lefts) drawTiles(pen, left, top);
}

let frame = 0;
function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

function moveTo(x, y, scale) {
  Object.assign(view, {x: x - Math.floor(x), y: clamp(y, 0, 1), scale});
  redraw();
}
const pan = (right, down) => moveTo(view.x - right / view.scale, view.y - down / view.scale, view.scale);
const allowedScale = (scale) => clamp(scale, 256, Math.max(2 ** 16, 512 * across));

// Keeps the point at the pixel (x, y) in its place.
function zoom(factor, x = innerWidth / 2, y = innerHeight / 2) {
  const scale = allowedScale(view.scale * factor);
  const change = 1 / view.scale - 1 / scale;
  moveTo(view.x + (x - innerWidth / 2) * change, view.y + (y - innerHeight / 2) * change, scale);
}

// Leaves out the widest stretch of longitude that has no tile, so a region may straddle the date line.
function fit() {
  const some = shown.length > 0 ? shown.map((row) => row.tile) : [...tiles.values()];
  if (some.length === 0) return moveTo(0.5, 0.5, allowedScale(innerWidth));
  const [xs, ys] = ["x", "y"].map((axis) => some.map((tile) => tile[axis]).sort((a, b) => a - b));
  let [west, gap] = [xs[0], xs[0] + across - xs.at(-1)];
  xs.forEach((x, i) => { if (i > 0 && x - xs[i - 1] > gap) [west, gap] = [x, x - xs[i - 1]]; });
  const [width, height] = [across - gap + 1, ys.at(-1) - ys[0] + 1];
  moveTo((west + width / 2) / across, (ys[0] + height / 2) / across,
         allowedScale(across * Math.min(200, 0.85 * innerWidth / width, 0.85 * innerHeight / height)));
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), {textContent: text});
}

function hover(x, y) {
  const mapX = view.x + (x - innerWidth / 2) / view.scale;
  const mapY = view.y + (y - innerHeight / 2) / view.scale;
  const tile = tiles.get(`${Math.floor((mapX - Math.floor(mapX)) * across)} ${Math.floor(mapY * across)}`);
  if (tile !== hovered) redraw();
  hovered = tile;
  const tip = $("tip");
  tip.hidden = !tile;
  if (!tile) return;
  const table = document.createElement("table");
  table.append(element("caption", `Tile ${tile.quadkey}`));
  table.createTHead().insertRow().append(...["word", "count", "PMI", "G²"].map((name) => element("th", name)));
  const body = table.createTBody();
  for (const row of tile.rows.filter((row, place) => place < $("rows").dataset.shown || row.word === sought)) {
    const line = body.insertRow();
    line.append(...[row.word, row.count, row.pmi, brief(row.score)].map((cell) => element("td", cell)));
    if (row.word === sought) line.className = "sought";
  }
  tip.replaceChildren(table);
  const beside = (at, size, room) => `${Math.max(0, at + 16 + size > room ? at - 16 - size : at + 16)}px`;
  tip.style.left = beside(x, tip.offsetWidth, innerWidth);
  tip.style.top = beside(y, tip.offsetHeight, innerHeight);
}

function showLegend() {
  const levels = shown.some((row) => row.score < 0) ? [-1, -0.5, 0, 0.5, 1] : [0, 0.5, 1];
  $("legend").hidden = shown.length === 0;
  $("meaning").textContent = sought ? "Score (G²): above 0, more common than elsewhere" : "Score (G²) of the tile's best word";
  $("ramp").style.background = `linear-gradient(to right, ${levels.map(colour)})`;
  $("ticks").replaceChildren(...levels.map((level) => element("span", brief(level * Math.abs(level) * highest))));
}

function search() {
  sought = $("search").value.trim().toLowerCase().normalize("NFC").replaceAll("’", "'");
  shown = sought ? words.get(sought) ?? [] : [...tiles.values()].map((tile) => tile.rows[0]);
  highest = shown.reduce((most, row) => Math.max(most, Math.abs(row.score)), 0) || 1;
  const all = +$("rows").dataset.all;
  const limit = all > rows.length ? ` The map holds the best ${rows.length.toLocaleString("en")} of ${plural(all, "row")}.` : "";
  const found = shown.length > 0 ? `“${sought}” is in ${plural(shown.length, "tile")}.` : `No tile has “${sought}”.`;
  $("status").textContent = (sought ? found : `${plural(words.size, "word")} in ${plural(tiles.size, "tile")}.`) + limit;
  const suggestions = [...words.keys()].filter((word) => word !== sought && word.startsWith(sought)).slice(0, 12);
  $("suggestions").replaceChildren(...suggestions.map((word) => new Option("", word)));
  showLegend();
  hover(NaN, NaN);
  redraw();
}

const pointers = new Map();  // Those that are down, and where they were last.
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
  hover(event.x, event.y);
};
canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
canvas.onpointermove = (event) => {
  const last = pointers.get(event.pointerId);
  if (last) {
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    const apart = (pointer) => Math.hypot(pointer.x - other.x, pointer.y - other.y) || 1;
    if (other) zoom(apart(event) / apart(last), other.x, other.y);
    else pan(event.x - last.x, event.y - last.y);
    pointers.set(event.pointerId, event);
  }
  hover(event.x, event.y);
};
canvas.onpointerleave = (event) => { if (event.pointerType === "mouse") hover(NaN, NaN); };
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 300)), event.x, event.y);
};
canvas.ondblclick = (event) => zoom(2, event.x, event.y);
canvas.onkeydown = ({key}) => {
  const step = {ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80]}[key];
  if (step) pan(...step);
  if (["+", "=", "-"].includes(key)) zoom(key === "-" ? 0.5 : 2);
};
$("in").onclick = () => zoom(2);
$("out").onclick = () => zoom(0.5);
$("fit").onclick = fit;
$("search").oninput = search;
$("search").onkeydown = ({key}) => { if (key === "Enter") fit(); };
onresize = redraw;
search();
fit();
