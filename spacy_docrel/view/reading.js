// Shows a document's text. Offsets count code points, which is what `letters` are.

const lettersOf = (doc) => (doc.letters ??= [...doc.text]);
const textAt = (doc, range) => lettersOf(doc).slice(range[0], range[1]).join("");

function nameOf(doc, number) {
  const entity = doc.entities[number];
  return entity.mentions.length ? textAt(doc, entity.mentions[0]) : entity.id;
}

function placesOf(doc, terms) {
  if (!terms.length) return [];
  // A folded letter may be several, so each of those remembers where it came from.
  const letters = lettersOf(doc).map(folded);
  const origins = letters.flatMap((letter, number) => Array(letter.length).fill(number));
  const text = letters.join("");
  const places = [];
  for (const term of terms) {
    for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + term.length)) {
      places.push([origins[at], origins[at + term.length - 1] + 1]);
    }
  }
  return places;
}

// Mentions may overlap, so the text is cut wherever anything starts or ends. Returns the pieces.
function showText(doc, terms, onEntity) {
  const length = lettersOf(doc).length;
  const mentions = doc.entities
    .flatMap((entity, number) => entity.mentions.map((at) => [...at, number]))
    .sort((a, b) => b[1] - b[0] - (a[1] - a[0]) || b[2] - a[2]);
  const [entityAt, isFound] = [new Array(length), new Array(length)];
  for (const [start, end, number] of mentions) entityAt.fill(number, start, end);
  const found = placesOf(doc, terms);
  for (const [start, end] of found) isFound.fill(true, start, end);
  const ranges = [[0, length], ...mentions, ...found, ...doc.relations.flatMap((r) => r.evidence)];
  const cuts = [...new Set(ranges.flatMap((range) => range.slice(0, 2)))].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, number) => {
    const start = cuts[number];
    const [text, entity] = [textAt(doc, [start, end]), doc.entities[entityAt[start]]];
    const node = entity ? marked(text, entity.label) : element("span", "", text);
    if (entity) node.title = `${entity.label} ${entity.kb_id}`;
    if (entity) node.onclick = () => onEntity(entityAt[start]);
    node.classList.toggle("found", Boolean(isFound[start]));
    return { start, node };
  });
  fill(
    byId("text"),
    pieces.map((piece) => piece.node),
  );
  fill(byId("metadata"), doc.metadata.map(metadataEntry));
  const types = [...new Set(doc.entities.map((entity) => entity.label))].filter(Boolean).sort();
  fill(
    byId("legend"),
    types.map((type) => marked(type, type)),
  );
  return pieces;
}

function light(doc, pieces, relation) {
  const lit = {
    head: doc.entities[relation?.head]?.mentions ?? [],
    tail: doc.entities[relation?.tail]?.mentions ?? [],
    evidence: relation?.evidence ?? [],
  };
  for (const { start, node } of pieces) {
    for (const [name, ranges] of Object.entries(lit)) {
      node.classList.toggle(
        name,
        ranges.some(([from, to]) => from <= start && start < to),
      );
    }
  }
  const evidence = byId("text").querySelectorAll(".evidence");
  reveal(byId("reading"), evidence.length ? evidence : byId("text").querySelectorAll(".head"));
}

// Scrolls one pane, and never the page around it. If the nodes do not fit, their start wins.
function reveal(pane, nodes) {
  if (!nodes.length) return;
  const [frame, margin] = [pane.getBoundingClientRect(), 16];
  const [first, last] = [nodes[0], nodes[nodes.length - 1]].map((n) => n.getBoundingClientRect());
  const shift = (before, after) => Math.min(before - margin, Math.max(after + margin, 0));
  pane.scrollTop += shift(first.top - frame.top, last.bottom - frame.top - pane.clientHeight);
  pane.scrollLeft += shift(first.left - frame.left, last.right - frame.left - pane.clientWidth);
}
