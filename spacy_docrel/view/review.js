// The reader's marks. They are kept in the browser, and saved in Prodigy's format.

const STORAGE_KEY = `docrel-${data.key}`;

// By document: whether it `is_complete`, and by relation its `answer` and its corrected ends and
// label. A relation that was added has the next free number.
const marks = {};

function loadMarks() {
  try {
    Object.assign(marks, JSON.parse(localStorage.getItem(STORAGE_KEY)));
  } catch {
    // There is no storage, which `keepMarks` will say.
  }
}

function keepMarks() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(marks));
    return true;
  } catch {
    return false;
  }
}

const marksOf = (doc) => (marks[doc.number] ??= { relations: {} });

// Annotations count as accepted, until the reader says otherwise.
function reviewed(doc) {
  const own = marks[doc.number]?.relations ?? {};
  const added = Object.keys(own).filter((number) => number >= doc.relations.length);
  const blank = { score: null, evidence: [], verdict: null };
  return [...doc.relations.keys(), ...added.map(Number)].map((number) => ({
    ...(doc.relations[number] ?? blank),
    answer: data.is_gold ? "accept" : null,
    ...own[number],
    number,
  }));
}

function mark(doc, number, change) {
  const own = marksOf(doc).relations;
  if (change) own[number] = { ...own[number], ...change };
  else delete own[number];
}

function addRelation(doc, head, label, tail) {
  const every = reviewed(doc);
  const same = every.find((own) => own.head === head && own.label === label && own.tail === tail);
  const number = same?.number ?? (every.at(-1)?.number ?? -1) + 1;
  mark(doc, number, { head, label, tail, answer: "accept" });
  return number;
}

const isAllMarked = (doc) => reviewed(doc).every((relation) => relation.answer);
const isComplete = (doc) => (marks[doc.number]?.is_complete ?? doc.is_complete) && isAllMarked(doc);

// The model learns most where it is least sure. The labels take turns, so that each gets examples.
function byUsefulness(docs) {
  const doubt = (relation) => Math.abs((relation.score ?? 0.5) - 0.5);
  const every = docs.flatMap((doc) =>
    doc.relations.map((own, number) => ({ ...own, doc, number })),
  );
  const turns = new Map();
  for (const relation of every.sort((a, b) => doubt(a) - doubt(b))) {
    turns.set(relation.label, (relation.turn = (turns.get(relation.label) ?? 0) + 1));
  }
  return every.sort((a, b) => a.turn - b.turn);
}

function taskOf(doc) {
  const mentioned = (own) => [own.head, own.tail].every((end) => doc.entities[end].mentions.length);
  const every = reviewed(doc).filter(mentioned);
  const link = ({ head, tail, label }) => {
    const ends = [doc.entities[head], doc.entities[tail]];
    const pairs = ends[0].mentions.flatMap((a) => ends[1].mentions.map((b) => [a, b]));
    const gap = ([a, b]) => Math.abs(a[0] - b[0]) || Infinity;
    const nearest = pairs.reduce((best, pair) => (gap(pair) < gap(best) ? pair : best));
    const [head_span, child_span] = nearest.map(([start, end], n) => {
      return { start, end, label: ends[n].label };
    });
    return { head_span, child_span, label, head_id: ends[0].whole_id, tail_id: ends[1].whole_id };
  };
  // A verdict holds for its whole pair, unless another relation of that pair still waits.
  const pairOf = (own) => [own.head, own.tail].sort().join();
  const waiting = new Set(every.filter((own) => !own.answer).map(pairOf));
  const judged = (own) => ({ ...link(own), label: waiting.has(pairOf(own)) ? own.label : null });
  const answered = every.filter((own) => own.answer);
  return {
    id: doc.id,
    text: doc.text,
    meta: Object.fromEntries(doc.metadata),
    spans: doc.mentions.map(([start, end, label, kb_ids]) => ({ start, end, label, kb_ids })),
    relations: answered.filter((own) => own.answer === "accept").map(link),
    reviewed: isComplete(doc) ? undefined : answered.map(judged),
    description: data.description,
    answer: "accept",
  };
}

function saveReview(docs) {
  const touched = docs.filter((doc) => isComplete(doc) || reviewed(doc).some((own) => own.answer));
  const file = new Blob(touched.map((doc) => `${JSON.stringify(taskOf(doc))}\n`));
  const href = URL.createObjectURL(file);
  Object.assign(element("a", ""), { href, download: "reviewed.jsonl" }).click();
}
