// Which documents and relations the search and the filters leave.

const hasAll = (text, terms) => terms.every((term) => text.includes(term));

function wordsOfEntity(doc, number) {
  const entity = doc.entities[number];
  const names = entity.mentions.map((at) => textAt(doc, at));
  return (entity.words ??= folded([entity.kb_id, ...names].join(" ")));
}

function wordsOfDoc(doc) {
  const ids = doc.entities.map((entity) => entity.kb_id);
  return (doc.words ??= folded([doc.id, doc.text, ...ids, ...doc.metadata.flat()].join(" ")));
}

// A search shows the relations that it names. Words that name none show the whole document.
function relationsIn(doc) {
  const terms = termsOf(view.query);
  const types = (own) => [own.head, own.tail].map((end) => doc.entities[end].label);
  const words = (own) =>
    [wordsOfEntity(doc, own.head), folded(own.label), wordsOfEntity(doc, own.tail)].join(" ");
  const kept = reviewed(doc)
    .filter((own) => !view.label || own.label === view.label)
    .filter((own) => !view.type || types(own).includes(view.type));
  const named = terms.length ? kept.filter((own) => hasAll(words(own), terms)) : kept;
  return (named.length || !hasAll(wordsOfDoc(doc), terms) ? named : kept)
    .flatMap((own) => {
      if (own.score === null || own.score >= view.threshold) return [own];
      // A correct relation that the threshold hides has become a missed one.
      return own.verdict === "correct" ? [{ ...own, verdict: "missed" }] : [];
    })
    .sort((a, b) => (b.score ?? -1) - (a.score ?? -1));
}

function matchingDocs() {
  const [terms, hasFilter] = [termsOf(view.query), view.label || view.type];
  const hasWords = (doc) => !hasFilter && (!terms.length || hasAll(wordsOfDoc(doc), terms));
  return docs.filter((doc) => hasWords(doc) || relationsIn(doc).length);
}
