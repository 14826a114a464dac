// An entity's partners in a whole corpus. Lists are drawn a part at a time, to stay quick.

const DEFAULTS = { query: "", entity: "", label: "", type: "" };
const [PART, FIRST_SENTENCES] = [50, 3];
const entities = data.entities.map(([id, name, type, documents, url, names]) => {
  return { id, name, type, documents, url, words: folded(`${id} ${names}`), facts: [] };
});
const entityById = new Map(entities.map((entity) => [entity.id, entity]));
// They come best first, and so do the entities.
for (const [from, label, to, documents, strength, evidence] of data.facts) {
  const fact = { head: entities[from], label, tail: entities[to], documents, strength, evidence };
  for (const entity of new Set([fact.head, fact.tail])) entity.facts.push(fact);
}

let view = readAddress(DEFAULTS);

function listInParts(parent, items, draw, size = PART) {
  parent.append(...items.slice(0, size).map(draw));
  if (size >= items.length) return;
  const more = button(`More (${(items.length - size).toLocaleString("en")})`, () => {
    more.remove();
    listInParts(parent, items.slice(size), draw);
  });
  parent.append(more);
}

function nameButton(entity) {
  return Object.assign(
    button(marked(entity.name || entity.id, entity.type), () => go({ entity: entity.id })),
    {
      className: "name",
    },
  );
}

function entityItem(entity) {
  const item = element(
    "li",
    "",
    nameButton(entity),
    element("span", "verdict label", entity.documents),
  );
  item.onclick = () => go({ entity: entity.id });
  return item;
}

function quotation([number, sentence, score]) {
  const [id, url, metadata] = data.documents[number];
  const source = element("dl", "metadata", linked(id, url), ...metadata.map(metadataEntry));
  const shownScore = element("span", "score", score === null ? "" : `${score.toFixed(2)} `);
  return element("blockquote", "", shownScore, data.sentences[sentence], source);
}

function factItem(fact) {
  const label = element("span", "label", ` ${fact.label} → `);
  const claim = element("span", "claim", nameButton(fact.head), label, nameButton(fact.tail));
  const support = `${counted(fact.documents, "document")}, strength ${fact.strength.toFixed(1)}`;
  const item = element(
    "details",
    "fact",
    element("summary", "", claim, element("span", "id", support)),
  );
  const fillOnce = () => listInParts(item, fact.evidence, quotation, FIRST_SENTENCES);
  item.addEventListener("toggle", fillOnce, { once: true });
  return item;
}

function show() {
  for (const name of ["query", "label", "type"]) byId(name).value = view[name];
  const terms = termsOf(view.query);
  const isExact = (entity) => folded(entity.name) === terms.join(" ");
  const found = entities.filter((entity) => terms.every((term) => entity.words.includes(term)));
  if (terms.length) found.sort((a, b) => isExact(b) - isExact(a));
  byId("entities").replaceChildren();
  listInParts(byId("entities"), found, entityItem);

  const entity = entityById.get(view.entity) ?? found[0];
  const heading = entity && [marked(entity.name, entity.type), linked(entity.id, entity.url)];
  fill(byId("entity"), heading ?? ["No entity matches."]);
  const partner = (fact) => (fact.head === entity ? fact.tail : fact.head);
  const facts = (entity?.facts ?? [])
    .filter((fact) => !view.label || fact.label === view.label)
    .filter((fact) => !view.type || partner(fact).type === view.type);
  byId("facts").replaceChildren(
    entity && !facts.length ? "None of its facts passes the filters." : "",
  );
  listInParts(byId("facts"), facts, factItem);
  byId("facts").querySelector("details")?.toggleAttribute("open");
  byId("answer").scrollTo(0, 0);
}

function go(change) {
  view = { ...view, ...change };
  writeAddress(view, DEFAULTS, Boolean(change.entity));
  show();
}

const options = (names) => [...new Set(names)].sort().map((name) => new Option(name, name));
fill(byId("label"), [new Option("All labels", ""), ...options(data.facts.map((fact) => fact[1]))]);
fill(byId("type"), [new Option("All partners", ""), ...options(data.types)]);
byId("totals").textContent =
  `${counted(data.facts.length, "fact")} in ${counted(data.documents.length, "document")}`;
byId("query").oninput = (event) => go({ query: event.target.value, entity: "" });
for (const name of ["label", "type"])
  byId(name).oninput = (event) => go({ [name]: event.target.value });
addEventListener("popstate", () => {
  view = readAddress(DEFAULTS);
  show();
});
show();
byId("query").focus();
