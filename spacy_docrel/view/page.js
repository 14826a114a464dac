
const byId = (id) => document.getElementById(id);
const docs = JSON.parse(byId("data").textContent);
const EMPTY = { text: "", metadata: [], sentences: [], mentions: [], entities: [], relations: [] };
const labelsOf = (doc) => [...doc.mentions.map((m) => m[2]), ...doc.entities.map((e) => e.label)];
const labels = [...new Set(docs.flatMap(labelsOf))].sort();
// The golden angle keeps any number of hues apart.
const hueOf = (label) => (200 + 137.5 * labels.indexOf(label)) % 360;

// `letters` are code points, which is what the offsets count.
const state = { doc: EMPTY, letters: [], pieces: [], shown: [], edges: [], chosen: -1 };

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function marked(text, label) {
  const mark = Object.assign(element("mark", "", text), { title: label });
  mark.style.setProperty("--hue", hueOf(label));
  return mark;
}

function nameOf(number) {
  const entity = state.doc.entities[number];
  return entity.mentions.length ? state.letters.slice(...entity.mentions[0]).join("") : entity.id;
}

// Mentions may overlap, so the text is cut wherever anything starts or ends.
function showText() {
  const { doc, letters } = state;
  const mentions = [
    ...doc.entities.flatMap((entity) => entity.mentions.map((at) => [...at, entity.label])),
    ...doc.mentions,
  ].sort((a, b) => b[1] - b[0] - (a[1] - a[0]));
  const labelAt = new Array(letters.length);
  for (const [start, end, label] of mentions) labelAt.fill(label, start, end);
  const ranges = [[0, letters.length], ...mentions, ...doc.relations.flatMap((r) => r.evidence)];
  const cuts = [...new Set(ranges.flatMap((range) => range.slice(0, 2)))].sort((a, b) => a - b);
  state.pieces = cuts.slice(1).map((end, number) => {
    const start = cuts[number];
    const text = letters.slice(start, end).join("");
    const isMention = labelAt[start] !== undefined;
    return { start, node: isMention ? marked(text, labelAt[start]) : element("span", "", text) };
  });
  const emptiness = docs.length ? "This document is empty." : "There are no documents.";
  byId("text").replaceChildren(doc.text.trim() ? "" : emptiness);
  for (const piece of state.pieces) byId("text").append(piece.node);
  const own = [...new Set(labelsOf(doc))].filter(Boolean).sort();
  byId("legend").replaceChildren(...own.map((label) => marked(label, label)));
}

function showMetadata() {
  const entries = state.doc.metadata.map(([name, value]) => {
    const entry = element("div", "", element("dt", "", name), element("dd", "", value));
    return Object.assign(entry, { title: value });
  });
  byId("metadata").replaceChildren(...entries);
}

// A correct relation that the filter hides has become a missed one.
function filtered(relations, threshold) {
  return relations
    .flatMap((relation) => {
      if (relation.score === null || relation.score >= threshold) return [relation];
      return relation.verdict === "correct" ? [{ ...relation, verdict: "missed" }] : [];
    })
    .sort((a, b) => (b.score ?? -1) - (a.score ?? -1));
}

function listItem(relation, number) {
  const [head, tail] = [relation.head, relation.tail].map((end) =>
    marked(nameOf(end), state.doc.entities[end].label),
  );
  const label = element("span", "label", ` ${relation.label} → `);
  const item = element("li", "", element("span", "", head, label, tail));
  if (state.doc.relations.some((other) => other.score !== null)) {
    item.prepend(element("span", "score", relation.score?.toFixed(2) ?? "\u2007–\u2007\u2008"));
  }
  if (relation.verdict) item.append(element("span", `verdict ${relation.verdict}`, relation.verdict));
  item.id = `relation-${number}`;
  item.setAttribute("role", "option");
  item.setAttribute("aria-selected", false);
  item.onclick = () => choose(number);
  return item;
}

function summary(shown, total) {
  if (shown.some((relation) => relation.verdict)) {
    const count = (verdict) => `${shown.filter((r) => r.verdict === verdict).length} ${verdict}`;
    return ["correct", "wrong", "missed"].map(count).join(", ");
  }
  const noun = total === 1 ? "relation" : "relations";
  return shown.length < total ? `${shown.length} of ${total} ${noun}` : `${total || "No"} ${noun}`;
}

function showRelations() {
  const threshold = byId("threshold").valueAsNumber;
  state.shown = filtered(state.doc.relations, threshold);
  byId("threshold-value").value = threshold.toFixed(2);
  byId("summary").textContent = summary(state.shown, state.doc.relations.length);
  byId("relations").replaceChildren();
  state.shown.forEach((relation, number) => byId("relations").append(listItem(relation, number)));
  state.edges = drawGraph(byId("graph"), state.doc, state.shown, nameOf, hueOf);
  state.edges.forEach((edge, number) => (edge.onclick = () => choose(number)));
  byId("drawing").hidden = !state.shown.length;
  choose(-1);
}

function choose(number) {
  for (const [own, isChosen] of [[state.chosen, false], [number, true]]) {
    byId(`relation-${own}`)?.setAttribute("aria-selected", isChosen);
    state.edges[own]?.classList.toggle("chosen", isChosen);
  }
  state.chosen = number;
  const relation = state.shown[number];
  byId("relations").setAttribute("aria-activedescendant", relation ? `relation-${number}` : "");
  const lit = {
    head: state.doc.entities[relation?.head]?.mentions ?? [],
    tail: state.doc.entities[relation?.tail]?.mentions ?? [],
    evidence: relation?.evidence ?? [],
  };
  for (const { start, node } of state.pieces) {
    for (const [name, ranges] of Object.entries(lit)) {
      node.classList.toggle(name, ranges.some(([from, to]) => from <= start && start < to));
    }
  }
  const text = byId("text").querySelector(".evidence") ?? byId("text").querySelector(".head");
  for (const node of [text, state.edges[number], byId(`relation-${number}`)]) {
    node?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

function showDocument(number) {
  number = Math.max(Math.min(number, docs.length - 1), 0);
  state.doc = docs[number] ?? EMPTY;
  state.letters = [...state.doc.text];
  byId("document").selectedIndex = number;
  byId("previous").setAttribute("aria-disabled", number === 0);
  byId("next").setAttribute("aria-disabled", number >= docs.length - 1);
  showMetadata();
  showText();
  showRelations();
  for (const id of ["reading", "listing", "drawing"]) byId(id).scrollTo(0, 0);
}

const turn = (by) => showDocument(byId("document").selectedIndex + by);
const KEYS = {
  ArrowDown: () => choose(Math.min(state.chosen + 1, state.shown.length - 1)),
  ArrowUp: () => choose(Math.min(Math.max(state.chosen - 1, 0), state.shown.length - 1)),
  ArrowLeft: () => turn(-1),
  ArrowRight: () => turn(1),
  Escape: () => choose(-1),
};

document.addEventListener("keydown", (event) => {
  // Controls need the arrows themselves, and so does a pane that was reached by keyboard.
  const needsArrows = event.target.matches("input, select, section:focus-visible");
  if (!KEYS[event.key] || needsArrows || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
for (const id of ["reading", "drawing"]) {
  byId(id).addEventListener("click", () => byId("relations").focus({ preventScroll: true }));
}
for (const [number, doc] of docs.entries()) {
  byId("document").add(new Option(`${doc.id} (${number + 1} of ${docs.length})`));
}
byId("document").onchange = () => turn(0);
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
byId("threshold").oninput = showRelations;
byId("filter").hidden = !docs.some((doc) => doc.relations.some((r) => r.score !== null));
showDocument(0);
