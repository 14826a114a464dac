// Draws the relations of one document.

const NODE = { height: 24, padding: 9, gap: 26, rowGap: 80, character: 6.8, longest: 24 };
const LABEL_HEIGHT = 20;
// Where along its edge a label may stand, best first.
const LABEL_PLACES = [0.5, 0.38, 0.62, 0.27, 0.73, 0.44, 0.56, 0.18, 0.82];
const CELL = 7;

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// A protocol has a row for each step. The mention that heads most relations goes first in its row,
// so that the flow runs down the left side.
function rowsOfSteps(doc, nodes, relations) {
  const heads = new Map(nodes.map((node) => [node, 0]));
  for (const relation of relations) heads.set(relation.head, heads.get(relation.head) + 1);
  const start = (node) => doc.entities[node].mentions[0]?.[0] ?? 0;
  const rows = doc.sentences.map(() => []);
  for (const node of [...nodes].sort((a, b) => start(a) - start(b))) {
    rows[
      Math.max(
        doc.sentences.findLastIndex((at) => at <= start(node)),
        0,
      )
    ].push(node);
  }
  for (const row of rows.filter((row) => row.length)) {
    const hub = row.reduce((best, node) => (heads.get(node) > heads.get(best) ? node : best));
    row.unshift(...row.splice(row.indexOf(hub), 1));
  }
  return rows;
}

// Otherwise, an entity stands one row below the first that points to it.
function rowsOfDepth(nodes, relations) {
  const tails = new Set(relations.map((relation) => relation.tail));
  const waiting = new Set(nodes);
  const rows = [];
  let row = nodes.filter((node) => !tails.has(node));
  while (waiting.size) {
    if (!row.length) row = [waiting.values().next().value];
    for (const node of row) waiting.delete(node);
    rows.push(row);
    const below = row.flatMap((node) => relations.filter((r) => r.head === node));
    row = [...new Set(below.map((r) => r.tail).filter((node) => waiting.has(node)))];
  }
  return rows;
}

function placeNodes(rows, nameOf, isFlow) {
  const boxes = new Map();
  const placed = [];
  // Edges that cross need room for their labels.
  const gap = isFlow ? NODE.gap : 3 * NODE.gap;
  for (const [number, row] of rows.entries()) {
    if (!row.length) continue;
    const y = NODE.rowGap * 0.75 + placed.length * (NODE.height + NODE.rowGap);
    let x = isFlow ? 60 : 0;
    for (const node of row) {
      const letters = [...nameOf(node)];
      const name = letters.slice(0, NODE.longest).join("") + (letters[NODE.longest] ? "…" : "");
      const width = [...name].reduce((sum, c) => sum + (c > "\u2e7f" ? 2 : 1), 0) * NODE.character;
      const half = width / 2 + NODE.padding;
      boxes.set(node, { name, half, x: x + half, y });
      x += 2 * half + gap;
    }
    placed.push({ number, row, y, width: x });
  }
  const width = Math.max(0, ...placed.map((row) => row.width));
  for (const own of isFlow ? [] : placed) {
    for (const node of own.row) boxes.get(node).x += (width - own.width) / 2;
  }
  return { boxes, placed };
}

// `nth` keeps apart the edges between the same two boxes.
function curveBetween(from, to, nth) {
  const down = Math.sign(to.y - from.y);
  const [x1, y1] = [from.x - 6 * (from === to), from.y + (NODE.height / 2) * (down || -1)];
  const [x2, y2] = [to.x + 6 * (from === to), to.y - (NODE.height / 2) * (down || 1)];
  const skipsRows = Math.abs(to.y - from.y) > NODE.height + NODE.rowGap;
  const cx = (x1 + x2) / 2 + (down ? 110 * nth - 70 * skipsRows : 0);
  const cy = down ? (y1 + y2) / 2 : y1 - Math.min(18 + Math.abs(x2 - x1) / 12, 40) - 30 * nth;
  const at = (t) => [
    (1 - t) ** 2 * x1 + 2 * t * (1 - t) * cx + t ** 2 * x2,
    (1 - t) ** 2 * y1 + 2 * t * (1 - t) * cy + t ** 2 * y2,
  ];
  const angle = (Math.atan2(y2 - cy, x2 - cx) * 180) / Math.PI;
  const length = Math.hypot(cx - x1, cy - y1) + Math.hypot(x2 - cx, y2 - cy);
  return { at, angle, length, path: `M${x1} ${y1}Q${cx} ${cy} ${x2} ${y2}` };
}

function* cellsAround([x, y], half, height) {
  const cell = (value) => Math.round(value / CELL);
  for (let column = cell(x - half); column <= cell(x + half); column++) {
    for (let row = cell(y - height / 2); row <= cell(y + height / 2); row++) {
      yield column * 1e6 + row;
    }
  }
}

// Each label stands on its own edge, where it covers the least of anything else.
function placeLabels(curves, relations, boxes) {
  const taken = new Map();
  const take = (cells, weight) => {
    for (const cell of cells) taken.set(cell, (taken.get(cell) ?? 0) + weight);
  };
  const paths = curves.map(({ at, length }) => {
    const steps = Array.from({ length: length / CELL }, (_, n) => at((n * CELL) / length));
    return new Set(steps.flatMap((point) => [...cellsAround(point, 0, 0)]));
  });
  for (const path of paths) take(path, 1);
  for (const { x, y, half } of boxes.values()) take(cellsAround([x, y], half, NODE.height), 50);
  return curves.map(({ at }, number) => {
    const half = (relations[number].label.length * NODE.character) / 2 + CELL;
    const cellsAt = (t) => [...cellsAround(at(t), half, LABEL_HEIGHT - CELL)];
    const others = (cell) => (taken.get(cell) ?? 0) - paths[number].has(cell);
    const costs = LABEL_PLACES.map((t) => cellsAt(t).reduce((sum, cell) => sum + others(cell), 0));
    const best = LABEL_PLACES[costs.indexOf(Math.min(...costs))];
    take(cellsAt(best), 50);
    return at(best);
  });
}

function drawEdge(curve, relation, [x, y]) {
  const tip = `translate(${curve.at(1).join(" ")}) rotate(${curve.angle})`;
  return svgElement(
    "g",
    { class: `edge ${relation.verdict ?? ""}` },
    svgElement("title", {}, relation.label),
    svgElement("path", { d: curve.path }),
    svgElement("polygon", { points: "0,0 -8,-3.5 -8,3.5", transform: tip }),
    svgElement("text", { x, y }, relation.label),
  );
}

// Without a factor, the whole graph fits its pane.
function zoomGraph(svg, factor) {
  const { width, height } = svg.viewBox.baseVal;
  const pane = svg.parentElement;
  const fit = Math.min(pane.offsetWidth / width, pane.offsetHeight / height, 1);
  const wanted = factor ? (factor * svg.width.baseVal.value) / width : fit;
  const scale = Math.min(Math.max(wanted, fit), 4);
  svg.setAttribute("width", Math.floor(width * scale));
  svg.setAttribute("height", Math.floor(height * scale));
}

// Returns the element of each relation.
function drawGraph(svg, doc, relations, nameOf) {
  const nodes = [...new Set(relations.flatMap((relation) => [relation.head, relation.tail]))];
  const rows = doc.is_flow ? rowsOfSteps(doc, nodes, relations) : rowsOfDepth(nodes, relations);
  const { boxes, placed } = placeNodes(rows, nameOf, doc.is_flow);
  const drawn = new Map();
  const curves = relations.map((relation) => {
    const pair = [relation.head, relation.tail].sort().join();
    drawn.set(pair, (drawn.get(pair) ?? -1) + 1);
    return curveBetween(boxes.get(relation.head), boxes.get(relation.tail), drawn.get(pair));
  });
  const places = placeLabels(curves, relations, boxes);
  const edges = curves.map((curve, number) => drawEdge(curve, relations[number], places[number]));
  fill(svg, edges);
  for (const [node, { name, half, x, y }] of boxes) {
    const frame = { x: x - half, y: y - NODE.height / 2, width: 2 * half, height: NODE.height };
    const title = svgElement("title", {}, `${nameOf(node)} (${doc.entities[node].label})`);
    const parts = [svgElement("rect", { ...frame, rx: 6 }), svgElement("text", { x, y }, name)];
    const style = `--hue: ${hueOf(doc.entities[node].label)}`;
    svg.append(svgElement("g", { class: "node", style }, title, ...parts));
  }
  for (const { number, y } of doc.is_flow ? placed : []) {
    svg.append(svgElement("text", { class: "step", x: 10, y }, number + 1));
  }
  frameGraph(svg);
  return edges;
}

function frameGraph(svg) {
  const box = svg.getBBox();
  svg.setAttribute("viewBox", [box.x - 8, box.y - 8, box.width + 16, box.height + 16].join(" "));
  svg.setAttribute("width", box.width + 16);
  svg.setAttribute("height", box.height + 16);
}
