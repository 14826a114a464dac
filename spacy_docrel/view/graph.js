"use strict";

const NODE = { height: 24, padding: 9, gap: 26, rowGap: 46, character: 6.8, longest: 24 };
const LABEL_HEIGHT = 14;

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
    rows[Math.max(doc.sentences.findLastIndex((at) => at <= start(node)), 0)].push(node);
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
      x += 2 * half + NODE.gap;
    }
    placed.push({ number, row, y, width: x });
  }
  const width = Math.max(0, ...placed.map((row) => row.width));
  for (const own of isFlow ? [] : placed) {
    for (const node of own.row) boxes.get(node).x += (width - own.width + NODE.gap) / 2;
  }
  return { boxes, placed, width };
}

// `nth` keeps apart the edges between the same two boxes.
function drawEdge(from, to, relation, nth) {
  const down = Math.sign(to.y - from.y);
  const [x1, y1] = [from.x - 6 * (from === to), from.y + (NODE.height / 2) * (down || -1)];
  const [x2, y2] = [to.x + 6 * (from === to), to.y - (NODE.height / 2) * (down || 1)];
  const skipsRows = Math.abs(to.y - from.y) > NODE.height + NODE.rowGap;
  const cx = (x1 + x2) / 2 + (down ? 44 * nth - 70 * skipsRows : 0);
  const cy = down ? (y1 + y2) / 2 : y1 - Math.min(18 + Math.abs(x2 - x1) / 12, 40) - 10 * nth;
  const angle = (Math.atan2(y2 - cy, x2 - cx) * 180) / Math.PI;
  return svgElement(
    "g",
    { class: `edge ${relation.verdict ?? ""}` },
    svgElement("title", {}, relation.label),
    svgElement("path", { d: `M${x1} ${y1}Q${cx} ${cy} ${x2} ${y2}` }),
    svgElement("polygon", {
      points: "0,0 -8,-3.5 -8,3.5",
      transform: `translate(${x2} ${y2}) rotate(${angle})`,
    }),
    svgElement("text", { x: (x1 + 2 * cx + x2) / 4, y: (y1 + 2 * cy + y2) / 4 }, relation.label),
  );
}

// A label that would cover one of a stronger relation shows only when its edge is pointed at.
function hideCrowdedLabels(edges) {
  const shown = [];
  for (const edge of edges) {
    const label = edge.querySelector("text");
    const [x, y] = ["x", "y"].map((name) => Number(label.getAttribute(name)));
    const half = (label.textContent.length * NODE.character) / 2;
    const covers = (o) => Math.abs(o.x - x) < o.half + half && Math.abs(o.y - y) < LABEL_HEIGHT;
    if (shown.some(covers)) edge.classList.add("crowded");
    else shown.push({ x, y, half });
  }
}

// Returns the element of each relation.
function drawGraph(svg, doc, relations, nameOf, hueOf) {
  const nodes = [...new Set(relations.flatMap((relation) => [relation.head, relation.tail]))];
  const rows = doc.is_flow ? rowsOfSteps(doc, nodes, relations) : rowsOfDepth(nodes, relations);
  const { boxes, placed, width } = placeNodes(rows, nameOf, doc.is_flow);
  const drawn = new Map();
  const edges = relations.map((relation) => {
    const pair = [relation.head, relation.tail].sort().join();
    drawn.set(pair, (drawn.get(pair) ?? -1) + 1);
    return drawEdge(boxes.get(relation.head), boxes.get(relation.tail), relation, drawn.get(pair));
  });
  svg.replaceChildren();
  for (const edge of edges) svg.append(edge);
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
  hideCrowdedLabels(edges);
  svg.setAttribute("width", width + NODE.gap);
  svg.setAttribute("height", (placed.at(-1)?.y ?? 0) + NODE.height);
  return edges;
}
