// What the keys and the controls do.

function turn(by) {
  const doc = shown.docs[shown.docs.indexOf(shown.doc) + by];
  if (doc) go({ document: doc.number, relation: -1 });
}

function step(by) {
  const place = Math.max(shown.relations.indexOf(chosenRelation()) + by, 0);
  if (shown.relations[place]) go({ relation: shown.relations[place].number });
}

function nextError() {
  const here = shown.docs.indexOf(shown.doc);
  const later = [...shown.docs.slice(here + 1), ...shown.docs.slice(0, here + 1)];
  const rest = shown.relations.slice(shown.relations.indexOf(chosenRelation()) + 1);
  for (const [n, doc] of [shown.doc, ...later].entries()) {
    const error = (n ? relationsIn(doc) : rest).find((own) => /wrong|missed/.test(own.verdict));
    if (error) return go({ document: doc.number, relation: error.number });
  }
}

function nextToReview() {
  const matching = new Set(shown.docs);
  const waits = ({ doc, number }) =>
    matching.has(doc) &&
    !marks[doc.number]?.relations[number] &&
    relationsIn(doc).some((own) => own.number === number);
  const here = queue.findIndex((own) => own.doc === shown.doc && own.number === view.relation);
  const next = queue.slice(shown.followsQueue ? here + 1 : 0).find(waits) ?? queue.find(waits);
  if (next) go({ document: next.doc.number, relation: next.number }, true);
}

function afterMarking() {
  byId("unkept").hidden = keepMarks();
  for (const step of [showControls, showRelations, showChoice]) step();
  byId("document").value = shown.doc.number;
}

// Without a change, the mark is taken back.
function judge(change) {
  if (!chosenRelation()) return;
  mark(shown.doc, view.relation, change?.(chosenRelation()));
  afterMarking();
  byId("relations").focus({ preventScroll: true });
  if (change) (shown.followsQueue ? nextToReview : () => step(1))();
}

function takeAsEnd(entity) {
  if (!byId("adding").open) return;
  const isHead = !byId("new-head").value || byId("new-tail").value;
  byId(isHead ? "new-head" : "new-tail").value = entity;
  if (isHead) byId("new-tail").value = "";
  else byId("new-label").focus();
}

const ACTIONS = {
  accept: ["a", () => judge(() => ({ answer: "accept" }))],
  reject: ["r", () => judge(() => ({ answer: "reject" }))],
  flip: ["f", () => judge(({ head, tail }) => ({ head: tail, tail: head, answer: "accept" }))],
  undo: ["u", () => judge(null)],
  "next-review": ["n", nextToReview],
  "next-error": ["e", nextError],
  previous: ["[", () => turn(-1)],
  next: ["]", () => turn(1)],
  save: [null, () => saveReview(docs)],
  "zoom-in": [null, () => zoomGraph(byId("graph"), 1.25)],
  "zoom-out": [null, () => zoomGraph(byId("graph"), 0.8)],
  "zoom-fit": [null, () => zoomGraph(byId("graph"))],
};
const KEYS = {
  ...Object.fromEntries(Object.values(ACTIONS)),
  j: () => step(1),
  k: () => step(-1),
  l: () => byId("relabel").select(),
  d: () => byId("complete").click(),
  "/": () => byId("query").select(),
  "+": () => Object.assign(byId("adding"), { open: true }) && byId("new-head").focus(),
  Escape: () => go({ relation: -1 }),
};
// Everywhere but in the list, the arrows scroll or move a control.
const LIST_KEYS = {
  ArrowDown: KEYS.j,
  ArrowUp: KEYS.k,
  ArrowLeft: KEYS["["],
  ArrowRight: KEYS["]"],
};

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("input:not([type=checkbox], [type=range]), select")) {
    if (event.key === "Escape") byId("relations").focus({ preventScroll: true });
    return;
  }
  const action = KEYS[event.key] ?? (event.target === byId("relations") && LIST_KEYS[event.key]);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const [id, [, action]] of Object.entries(ACTIONS)) byId(id).onclick = action;
for (const name of FILTERS) {
  const kind = DEFAULTS[name].constructor;
  byId(name).oninput = (event) => go({ [name]: kind(event.target.value) });
}
byId("document").onchange = (event) => go({ document: Number(event.target.value), relation: -1 });
byId("complete").onchange = (event) => {
  marksOf(shown.doc).is_complete = event.target.checked;
  afterMarking();
};
byId("judging").onsubmit = (event) => {
  event.preventDefault();
  judge(() => ({ label: byId("relabel").value.trim(), answer: "accept" }));
};
byId("addition").onsubmit = (event) => {
  event.preventDefault();
  const [head, label, tail] = ["head", "label", "tail"].map((part) => byId(`new-${part}`).value);
  if (head === tail) return;
  const relation = addRelation(shown.doc, Number(head), label.trim(), Number(tail));
  byId("new-head").value = byId("new-tail").value = "";
  afterMarking();
  go({ relation });
  byId("relations").focus({ preventScroll: true });
};
byId("as-workflow").onchange = () => {
  showDrawing();
  showChoice();
};
addEventListener("popstate", () => {
  view = readAddress(DEFAULTS);
  show();
});
// Another tab of this page may have marked more.
addEventListener("storage", () => {
  loadMarks();
  show();
});

byId("filter").hidden = !data.has_scores;
byId("next-error").hidden = !queue.some((relation) => relation.verdict);
loadMarks();
show();
if (window.top === window) byId("relations").focus({ preventScroll: true });
