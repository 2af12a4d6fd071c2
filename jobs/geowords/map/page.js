// The list of a tile, the search, the pointers and the keys.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Of the tile's middle, as in "30.4° N, 97.0° W".
function placeOf({x, y}) {
  const latitude = Math.atan(Math.sinh(Math.PI * (1 - 2 * (y + 0.5) / across))) * 180 / Math.PI;
  const digits = Math.max(1, Math.ceil(Math.log10(across / 360)) + 1);
  const degrees = (angle, sides) => `${Math.abs(angle).toFixed(digits)}° ${sides[+(angle < 0)]}`;
  return `${degrees(latitude, "NS")}, ${degrees(360 * (x + 0.5) / across - 180, "EW")}`;
}

// The best words that are more common in the tile than elsewhere, and the sought word in any case.
function listOf(tile) {
  const some = tile.rows.filter((row, place) => (place < $("rows").dataset.shown && row.score > 0) || row.word === sought);
  const table = element("table", element("caption", `Around ${placeOf(tile)}`, element("span", `Tile ${tile.quadkey}`)));
  if (some.length === 0) return [table, element("p", "No word on the map is more common here than elsewhere.")];
  table.createTHead().insertRow().append(...["Word", "Uses", "How common", "Score"].map((name) => element("th", name)));
  const body = table.createTBody();
  for (const {word, count, ratio, score} of some) {
    const times = `${ratio.toLocaleString("en", {maximumSignificantDigits: 2})}×`;
    const cells = [element("bdi", word), count.toLocaleString("en"), times, brief(score) + (score < 0 ? " (rarer)" : "")];
    Object.assign(body.insertRow(), {className: word === sought ? "sought" : ""}).append(...cells.map((cell) => element("td", cell)));
  }
  return [table, element("p", "At 2×, a word is twice as common here as on the whole map. The score grows with the evidence.")];
}

// Opens the list of the tile at the pixel (x, y), or closes the list if there is no tile.
function listAt(x, y) {
  const mapX = view.x + (x - innerWidth / 2) / view.scale;
  const mapY = view.y + (y - innerHeight / 2) / view.scale;
  // A tiny tile is drawn larger than it is, and a finger is larger still.
  const reach = view.scale / across < 12 ? 8 / view.scale * across : 0;
  const tile = tileNear((mapX - Math.floor(mapX)) * across, mapY * across, reach);
  if (tile !== listed) redraw();
  listed = tile;
  const tip = $("tip");
  tip.hidden = !tile;
  if (!tile) return;
  tip.replaceChildren(...listOf(tile));
  const beside = (at, size, room) => `${clamp(at + 16 + size > room ? at - 16 - size : at + 16, 0, room - size)}px`;
  tip.style.left = beside(x, tip.offsetWidth, innerWidth);
  tip.style.top = beside(y, tip.offsetHeight, innerHeight);
}
const listMiddle = () => listAt(innerWidth / 2, innerHeight / 2);
const closeList = () => listAt(NaN, NaN);

// The tile at (x, y), or else the best that is shown within `reach`. All three are counted in tiles.
function tileNear(x, y, reach) {
  const isNear = ({tile}) => Math.abs(tile.x + 0.5 - x) < reach && Math.abs(tile.y + 0.5 - y) < reach;
  return tiles.get(`${Math.floor(x)} ${Math.floor(y)}`) ?? (reach > 0 && x >= 0 ? shown.find(isNear)?.tile : undefined);
}

function showLegend() {
  const levels = shown.some((row) => row.score < 0) ? [-1, -0.5, 0, 0.5, 1] : [0, 0.5, 1];
  $("legend").hidden = shown.length === 0;
  $("meaning").textContent = sought ? "Score (G²): above 0 the word is more common than elsewhere, and below 0 rarer"
                                    : "Score (G²): how strongly the tile's best word belongs there";
  $("ramp").style.background = `linear-gradient(to right, ${levels.map(colour)})`;
  $("ticks").replaceChildren(...levels.map((level) => element("span", brief(level * Math.abs(level) * highest))));
}

function describeSearch() {
  const {all, filters} = $("rows").dataset;
  const limit = all > rows.length ? ` The map holds the best ${rows.length.toLocaleString("en")} of ${plural(+all, "row")}.` : "";
  const filtered = filters ? ` The map has only the words that pass ${decodeURIComponent(filters)} in a tile.` : "";
  if (!sought) return `${plural(words.size, "word")} in ${plural(tiles.size, "tile")}.${rows.length > 0 ? "" : filtered}${limit}`;
  if (shown.length === 0) return `No tile has “${isolated(sought)}”.${filtered}${limit}`;
  const rarer = shown.filter((row) => row.score < 0).length;
  const caveat = rarer > 0 ? `, and rarer than elsewhere in ${rarer === shown.length ? (rarer > 1 ? "all" : "it") : rarer}` : "";
  return `“${isolated(sought)}” is in ${plural(shown.length, "tile")}${caveat}. Press Enter to see the best.${limit}`;
}

// Some scripts have no spaces, so that what is sought may lie inside a word.
function suggestions() {
  const others = [...words.keys()].filter((word) => word !== sought && word.includes(sought));
  return [...new Set([...others.filter((word) => word.startsWith(sought)).slice(0, 12), ...others.slice(0, 12)])].slice(0, 12);
}

// As the tokenizer spells a word. Pasted text often has invisible marks, such as those of direction.
function spelling(typed) {
  const visible = typed.replace(/[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, "");
  return visible.trim().toLowerCase().normalize("NFC").replaceAll("’", "'");
}

function search() {
  sought = spelling($("search").value);
  // A tile whose words are all rarer than elsewhere has no best word, and no colour of its own.
  const bestOf = ({rows: [row]}) => ({...row, score: Math.max(0, row.score)});
  shown = (sought ? words.get(sought) ?? [] : [...tiles.values()].map(bestOf)).sort((a, b) => b.score - a.score);
  highest = shown.reduce((most, row) => Math.max(most, Math.abs(row.score)), 0) || 1;
  $("status").textContent = describeSearch();
  $("hint").hidden = shown.length === 0;
  $("suggestions").replaceChildren(...suggestions().map((word) => new Option("", word)));
  showLegend();
  closeList();
  redraw();
}

const pointers = new Map();  // Those that are down, and where they were last.
let travel = 0;              // In pixels, since the first of them went down. A tap has little.
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  travel = pointers.size > 0 ? Infinity : 0;
  pointers.set(event.pointerId, event);
};
canvas.onpointerup = canvas.onpointercancel = (event) => {
  pointers.delete(event.pointerId);
  if (event.type === "pointerup" && travel < 8) listAt(event.x, event.y);
};
canvas.onpointermove = (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return listAt(event.x, event.y);
  const other = [...pointers.values()].find((pointer) => pointer !== last);
  const apart = (pointer) => Math.hypot(pointer.x - other.x, pointer.y - other.y) || 1;
  if (other) zoom(apart(event) / apart(last), other.x, other.y);
  else pan(event.x - last.x, event.y - last.y);
  travel += Math.hypot(event.x - last.x, event.y - last.y);
  pointers.set(event.pointerId, event);
};
canvas.onpointerleave = (event) => { if (event.pointerType === "mouse") closeList(); };
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 300)), event.x, event.y);
};
canvas.ondblclick = (event) => zoom(2, event.x, event.y);

const MAP_KEYS = {
  ArrowLeft: () => pan(80, 0),
  ArrowRight: () => pan(-80, 0),
  ArrowUp: () => pan(0, 80),
  ArrowDown: () => pan(0, -80),
  "+": () => zoom(2),
  "=": () => zoom(2),
  "-": () => zoom(0.5),
  "0": fit,
  "/": () => $("search").focus(),
  Enter: listMiddle,
  Escape: closeList,
};
// Leaving the box puts a phone's keyboard away, and gives the keys to the map.
const SEARCH_KEYS = {
  Enter() {
    if (shown.length === 0) return;
    canvas.focus();
    sought ? goToBest() : fit();
  },
};
onkeydown = (event) => {
  // These belong to the browser, to an input method such as that for Chinese, and to a button.
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Enter" && event.target.tagName === "BUTTON") return;
  const act = (event.target === $("search") ? SEARCH_KEYS : MAP_KEYS)[event.key];
  if (!act) return;
  event.preventDefault();
  act();
};
$("in").onclick = () => zoom(2);
$("out").onclick = () => zoom(0.5);
$("fit").onclick = fit;
$("search").oninput = search;
onresize = redraw;
search();
fit();
