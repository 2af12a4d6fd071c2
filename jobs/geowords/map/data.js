"use strict";
// Reads the outline and the rows. view.js and page.js follow in the same script.
// The map is the unit square of Web Mercator, repeated east and west.
const $ = (id) => document.getElementById(id);
const linesOf = (id) => $(id).textContent.split("\n").filter(Boolean);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const brief = (score) => score.toLocaleString("en", {maximumFractionDigits: Math.abs(score) < 10 ? 1 : 0});
// Keeps a word in a right-to-left script from moving the text around it.
const isolated = (word) => `\u2068${word}\u2069`;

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
  const row = {tile: tiles.get(`${x} ${y}`), word, count: +count, ratio: 2 ** pmi, score: +score};
  row.tile.rows.push(row);
  words.get(word).push(row);
  return row;
});
const across = 2 ** (rows[0]?.tile.quadkey.length ?? 0);
