// Draws the map, and moves the view.
const canvas = $("map");
const view = {x: 0.5, y: 0.5, scale: 1};  // The point in the middle, and the map's width in pixels.
let shown = [];                           // One row for each coloured tile, the best first.
let highest = 1;
let sought = "";
let listed;                               // The tile whose list is open.

// `level` is from -1 to 1.
function colour(level) {
  const stops = [[33, 102, 172], [146, 197, 222], [255, 247, 214], [250, 160, 75], [176, 24, 43]];
  const at = 2 * (level + 1);
  const below = Math.min(3, Math.floor(at));
  return `rgb(${stops[below].map((part, i) => Math.round(part + (stops[below + 1][i] - part) * (at - below)))})`;
}
// Scores span orders of magnitude, so colours follow their square roots.
const levelOf = (score) => Math.sign(score) * Math.sqrt(Math.abs(score) / highest);

// A tile this many pixels wide has room for its label.
const ROOMY = 48;

// The rows of `shown` that are in view, each with the corner of its tile.
function* inView(lefts, top) {
  const size = view.scale / across;
  for (const row of shown) {
    for (const left of lefts) {
      const [x, y] = [left + row.tile.x * size, top + row.tile.y * size];
      if (x <= innerWidth && y <= innerHeight && x + size >= 0 && y + size >= 0) yield {row, x, y};
    }
  }
}

function shortened(word, most) {
  const letters = [...word];
  return isolated(letters.length > most ? letters.slice(0, most - 1).join("") + "…" : word);
}

function labelOf({word, score}, size) {
  if (sought) return `score ${brief(score)}`;
  return score > 0 ? shortened(word, size < ROOMY ? 14 : Math.max(12, Math.floor(size / 9))) : "";
}

function drawTiles(pen, placed, size) {
  for (const {row, x, y} of placed) {
    pen.globalAlpha = 0.8;
    pen.fillStyle = colour(levelOf(row.score));
    pen.fillRect(x, y, Math.max(size, 3), Math.max(size, 3));
    pen.globalAlpha = 1;
    pen.strokeStyle = row.tile === listed ? "#000" : "#0003";
    if (size > 8) pen.strokeRect(x + 0.5, y + 0.5, size - 1, size - 1);
    if (size < ROOMY) continue;
    pen.fillStyle = Math.abs(levelOf(row.score)) > 0.85 ? "#fff" : "#1d2733";
    pen.fillText(labelOf(row, size), x + size / 2, y + size / 2, size - 4);
  }
}

// Where tiles are too small for labels, the best get one each, as long as it covers no other and no panel.
function labelBestTiles(pen, placed, size) {
  const taken = ["controls", "buttons", "legend"].map((id) => $(id).getBoundingClientRect());
  pen.font = "12px system-ui, sans-serif";
  pen.lineJoin = "round";
  pen.lineWidth = 3;
  pen.strokeStyle = "#fff";
  pen.fillStyle = "#1d2733";
  for (const {row, x, y} of placed.slice(0, sought ? 10 : 1000)) {
    const label = labelOf(row, size);
    const half = pen.measureText(label).width / 2;
    // Above a tile that it would hide.
    const [middle, level] = [clamp(x + size / 2, half, innerWidth - half), size < 16 ? y - 7 : y + size / 2];
    const box = new DOMRect(middle - half - 3, level - 9, 2 * half + 6, 18);
    const meets = (other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    if (!label || taken.some(meets)) continue;
    taken.push(box);
    pen.strokeText(label, middle, level);
    pen.fillText(label, middle, level);
  }
}

function draw() {
  canvas.width = innerWidth * devicePixelRatio;
  canvas.height = innerHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "#d5e3ec";
  pen.fillRect(0, 0, innerWidth, innerHeight);
  const size = view.scale / across;
  pen.font = `${clamp(size / 5.5, 11, 18)}px system-ui, sans-serif`;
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
  const placed = [...inView(lefts, top)];
  drawTiles(pen, placed, size);
  if (size < ROOMY) labelBestTiles(pen, placed, size);
}

let frame = 0;
function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

function moveTo(x, y, scale) {
  Object.assign(view, {x: x - Math.floor(x), y: clamp(y, 0, 1), scale});
  closeList();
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
  const some = [...tiles.values()];
  if (some.length === 0) return moveTo(0.5, 0.5, allowedScale(innerWidth));
  const [xs, ys] = ["x", "y"].map((axis) => some.map((tile) => tile[axis]).sort((a, b) => a - b));
  let [west, gap] = [xs[0], xs[0] + across - xs.at(-1)];
  xs.forEach((x, i) => { if (i > 0 && x - xs[i - 1] > gap) [west, gap] = [x, x - xs[i - 1]]; });
  const [width, height] = [across - gap + 1, ys.at(-1) - ys[0] + 1];
  moveTo((west + width / 2) / across, (ys[0] + height / 2) / across,
         allowedScale(across * Math.min(200, 0.85 * innerWidth / width, 0.85 * innerHeight / height)));
}

// Goes to the tile where the sought word scores best, and lists its words.
function goToBest() {
  const {x, y} = shown[0].tile;
  moveTo((x + 0.5) / across, (y + 0.5) / across, allowedScale(across * Math.min(200, innerWidth / 4)));
  listMiddle();
}
