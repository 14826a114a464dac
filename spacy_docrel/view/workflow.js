// Draws a protocol: its actions from top to bottom, with the flow on their left and their things
// and settings on their right.

const FLOW = { column: 150, half: 58, details: 236, width: 640, line: 22, gap: 20, character: 6.6 };

function drawChips(chips, top) {
  let [x, y] = [FLOW.details, top];
  const drawn = chips.map(({ role, text, type }) => {
    const letters = [...text];
    const name = letters.slice(0, 48).join("") + (letters[48] ? "…" : "");
    const before = role ? role.length * 5.6 + 6 : 0;
    const width = [...name].length * FLOW.character + 12;
    if (x > FLOW.details && x + before + width > FLOW.width) [x, y] = [FLOW.details, y + FLOW.line];
    const frame = { x: x + before, y: y - 9, width, height: 18, rx: 4 };
    const chip = svgElement(
      "g",
      type ? { class: "node", style: `--hue: ${hueOf(type)}` } : { class: "node remark" },
      svgElement("title", {}, text),
      svgElement("text", { class: "role", x, y }, role),
      svgElement("rect", frame),
      svgElement("text", { x: frame.x + width / 2, y }, name),
    );
    x += before + width + 8;
    return chip;
  });
  return { drawn, bottom: y };
}

function drawAction({ number, verb, negated }, y) {
  const letters = [...verb];
  const name = letters.slice(0, 13).join("") + (letters[13] ? "…" : "");
  const frame = { x: FLOW.column - FLOW.half, y: y - 12, width: 2 * FLOW.half, height: 24, rx: 12 };
  return svgElement(
    "g",
    { class: `node action${negated ? " negated" : ""}`, style: `--hue: ${hueOf("Action")}` },
    svgElement("title", {}, `Action ${number}: ${negated ? "do not " : ""}${verb}`),
    svgElement("rect", frame),
    svgElement("text", { x: FLOW.column, y }, name),
  );
}

// Neighbours are joined directly. Any other arrow goes round those between them.
function drawArrow(from, to, isNeighbour, kind) {
  const side = FLOW.column - FLOW.half;
  const bend = side - Math.min(16 + Math.abs(to - from) / 6, 70);
  const path = isNeighbour
    ? `M${FLOW.column} ${from + 12}V${to - 12}`
    : `M${side} ${from}C${bend} ${from} ${bend} ${to} ${side} ${to}`;
  const tip = isNeighbour ? `translate(${FLOW.column} ${to - 12}) rotate(90)` : `translate(${side} ${to})`;
  return svgElement(
    "g",
    { class: `edge ${kind}` },
    svgElement("path", { d: path }),
    svgElement("polygon", { points: "0,0 -8,-3.5 -8,3.5", transform: tip }),
  );
}

function drawWorkflow(svg, actions, choose) {
  fill(svg, []);
  const heights = new Map();
  let [y, step] = [0, null];
  for (const action of actions) {
    heights.set(action.number, y);
    if (action.step !== step) {
      svg.append(svgElement("text", { class: "step", x: 10, y }, (step = action.step) ?? ""));
    }
    for (const earlier of action.depends_on) {
      svg.append(drawArrow(heights.get(earlier), y, earlier === action.number - 1, "flow"));
    }
    if (action.repeats.length) svg.append(drawArrow(y, heights.get(action.repeats[0]), false, "loop"));
    const { drawn, bottom } = drawChips(action.chips, y);
    const box = Object.assign(drawAction(action, y), { onclick: () => choose(action) });
    svg.append(box, ...drawn);
    y = bottom + FLOW.line + FLOW.gap;
  }
  frameGraph(svg);
}
