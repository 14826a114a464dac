// Draws the page. All that is shown follows from `view` and the marks.

const LISTS = ["metadata", "sentences", "mentions", "entities", "relations", "actions"];
const EMPTY = { text: "", ...Object.fromEntries(LISTS.map((name) => [name, []])) };
const DEFAULTS = { document: 0, relation: -1, threshold: 0, query: "", label: "", type: "" };
const FILTERS = ["threshold", "query", "label", "type"];
const docs = data.docs.map((doc, number) => Object.assign(doc, { number }));
const queue = byUsefulness(docs);

let view = readAddress(DEFAULTS);
// What is on the screen. `followsQueue` says where a verdict leads next.
const shown = { doc: EMPTY, docs: [], relations: [], pieces: [], edges: [], followsQueue: false };

function endOf(number) {
  const { label, kb_id, url } = shown.doc.entities[number];
  return [marked(nameOf(shown.doc, number), label), kb_id ? linked(kb_id, url) : ""];
}

function listItem(relation) {
  const label = element("span", "label", ` ${relation.label} → `);
  const claim = element("span", "claim", ...endOf(relation.head), label, ...endOf(relation.tail));
  const item = element("li", relation.answer ?? "", claim);
  if (data.has_scores) {
    item.prepend(element("span", "score", relation.score?.toFixed(2) ?? "\u2007–\u2007\u2008"));
  }
  const notes = [relation.verdict, relation.answer && `${relation.answer}ed`].filter(Boolean);
  for (const note of notes) item.append(element("span", `verdict ${note}`, note));
  item.id = `relation-${relation.number}`;
  item.setAttribute("role", "option");
  item.onclick = () => go({ relation: relation.number });
  return item;
}

function summary(relations, total) {
  if (relations.some((relation) => relation.verdict)) {
    const count = (name) => `${relations.filter((own) => own.verdict === name).length} ${name}`;
    return ["correct", "wrong", "missed"].map(count).join(", ");
  }
  if (relations.length < total) return `${relations.length} of ${counted(total, "relation")}`;
  return total ? counted(total, "relation") : "No relations";
}

function showControls() {
  const labels = new Set(docs.flatMap((doc) => reviewed(doc).map((own) => own.label)));
  const options = (names) => [...names].sort().map((name) => new Option(name, name));
  fill(byId("label"), [new Option("All labels", ""), ...options(labels)]);
  fill(byId("type"), [new Option("All types", ""), ...options(data.types)]);
  fill(byId("labels"), options(new Set([...labels, ...data.labels])));
  for (const name of FILTERS) byId(name).value = view[name];
  byId("threshold-value").value = view.threshold.toFixed(2);
  const title = (doc, n) => `${doc.id} (${n + 1} of ${shown.docs.length})`;
  fill(
    byId("document"),
    shown.docs.map((doc, n) => new Option(title(doc, n), doc.number)),
  );
}

function showDocument() {
  const { doc, docs: matching } = shown;
  byId("document").value = doc.number;
  byId("previous").setAttribute("aria-disabled", doc === (matching[0] ?? EMPTY));
  byId("next").setAttribute("aria-disabled", doc === (matching.at(-1) ?? EMPTY));
  shown.pieces = showText(doc, termsOf(view.query), takeAsEnd);
  const why = matching.length ? "This document is empty." : "No document matches.";
  if (!doc.text.trim()) byId("text").replaceChildren(docs.length ? why : "There are no documents.");
  const title = ({ label }, n) => `${nameOf(doc, n)} (${label})`;
  const ends = [...doc.entities.entries()].filter(([, entity]) => entity.mentions.length);
  for (const id of ["new-head", "new-tail"]) {
    fill(byId(id), [new Option("", ""), ...ends.map(([n, own]) => new Option(title(own, n), n))]);
  }
}

function showDrawing() {
  const { doc, relations } = shown;
  const choose = (relation) => relation && go({ relation: relation.number });
  byId("as-workflow").parentElement.hidden = !doc.actions.length;
  byId("documents").classList.toggle("protocol", doc.actions.length > 0);
  if (doc.actions.length && byId("as-workflow").checked) {
    const isAt = (start) => (own) =>
      doc.entities[own.head].mentions.some(([from, to]) => from <= start && start < to);
    drawWorkflow(byId("graph"), doc.actions, ({ start }) => choose(relations.find(isAt(start))));
    shown.edges = [];
    return;
  }
  shown.edges = drawGraph(byId("graph"), doc, relations, (number) => nameOf(doc, number));
  shown.edges.forEach((edge, n) => (edge.onclick = () => choose(relations[n])));
}

function showRelations() {
  const { doc } = shown;
  shown.relations = relationsIn(doc);
  byId("summary").textContent = summary(shown.relations, reviewed(doc).length);
  fill(byId("relations"), shown.relations.map(listItem));
  byId("drawing").hidden = !shown.relations.length;
  showDrawing();
  const nMarks = Object.values(marks).reduce((n, own) => n + Object.keys(own.relations).length, 0);
  byId("marks").textContent = nMarks ? `${nMarks} reviewed` : "";
  Object.assign(byId("complete"), { checked: isComplete(doc), disabled: !isAllMarked(doc) });
}

const chosenRelation = () => shown.relations.find((own) => own.number === view.relation);

function showChoice() {
  const relation = chosenRelation();
  shown.relations.forEach((own, n) => {
    byId(`relation-${own.number}`).setAttribute("aria-selected", own === relation);
    shown.edges[n]?.classList.toggle("chosen", own === relation);
  });
  byId("relations").setAttribute(
    "aria-activedescendant",
    relation ? `relation-${view.relation}` : "",
  );
  byId("verdicts").disabled = !relation;
  byId("relabel").value = relation?.label ?? "";
  byId("quote").textContent = (relation?.evidence ?? [])
    .map((at) => textAt(shown.doc, at))
    .join(" ");
  light(shown.doc, shown.pieces, relation);
  reveal(byId("relations"), byId("relations").querySelectorAll("[aria-selected=true]"));
  reveal(byId("canvas"), byId("graph").querySelectorAll(".chosen text"));
}

// Draws again what differs from the `earlier` view, or everything.
function show(earlier = {}) {
  const isRefiltered = FILTERS.some((name) => view[name] !== earlier[name]);
  if (isRefiltered) shown.docs = matchingDocs();
  const doc = shown.docs.find((own) => own.number === view.document) ?? shown.docs[0] ?? EMPTY;
  const isOther = doc !== shown.doc;
  shown.doc = doc;
  if (doc.number !== view.document) view = { ...view, document: doc.number ?? 0, relation: -1 };
  if (isRefiltered) showControls();
  if (isRefiltered || isOther) for (const step of [showDocument, showRelations]) step();
  if (isOther) for (const id of ["reading", "relations", "canvas"]) byId(id).scrollTo(0, 0);
  if (view.query !== earlier.query || isOther) {
    reveal(byId("reading"), [...byId("text").querySelectorAll(".found")].slice(0, 1));
  }
  showChoice();
}

function go(change, followsQueue = false) {
  const earlier = view;
  [view, shown.followsQueue] = [{ ...view, ...change }, followsQueue];
  show(earlier);
  writeAddress(view, DEFAULTS, "document" in change && view.document !== earlier.document);
}
