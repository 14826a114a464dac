"""Score a pipeline on CDR's test abstracts joined into one document, and time it."""

import time
from collections.abc import Sequence

from spacy.scorer import PRFScore

from spacy_docrel.document.annotation import Entity, Relation
from spacy_docrel.document.storage import load_relations
from spacy_docrel.formats.record import Record, from_doc, to_doc
from spacy_docrel.pipeline.loading import load_pipeline
from spacy_docrel.pipeline.running import extract

from .command import run
from .corpora import find_corpus


def main(model: str) -> None:
    nlp = load_pipeline(model)
    records = [from_doc(doc) for doc in find_corpus("cdr").read("test")]
    ordered = [record.id for record in records]
    halves = ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]
    gold = {
        (f"{record.id} {relation.head.id}", f"{record.id} {relation.tail.id}")
        for record in records
        for relation in record.relations or ()
    }
    print("| Abstracts | F1, first half | F1, second half | Seconds |\n" + "| --- " * 4 + "|")
    for title, parts in {
        "apart": [join([record], "\n") for record in records],
        "as paragraphs": [join(records, "\n")],
        "without line ends": [join(records, " ")],
    }.items():
        docs = [to_doc(part, nlp) for part in parts]
        started = time.perf_counter()
        relations = [
            relation for doc in extract(nlp, docs) for relation in load_relations(doc) or ()
        ]
        seconds = time.perf_counter() - started
        found = {(relation.head.id, relation.tail.id) for relation in relations}
        figures = [f"{100 * _f1(found, gold, set(half)):.1f}" for half in halves]
        print(f"| {title} | {' | '.join(figures)} | {seconds:.1f} |")


def join(records: Sequence[Record], line_end: str) -> Record:
    """Each abstract keeps its own entities: their IDs start with its own."""
    mentions, relations, by = [], [], 0
    for record in records:
        content = record.content()
        mentions += [
            m._replace(start=m.start + by, end=m.end + by, kb_id=f"{record.id} {m.kb_id or name}")
            for m, name in zip(content.mentions, content.names, strict=True)
        ]
        relations += [
            Relation(
                _moved(relation.head, record.id, by),
                relation.label,
                _moved(relation.tail, record.id, by),
            )
            for relation in record.relations or ()
        ]
        by += len(record.text) + 1
    text = "".join(f"{record.text}\n" for record in records).replace("\n", line_end)
    return Record("joined", text, mentions, relations)


def _moved(entity: Entity, name: str, by: int) -> Entity:
    mentions = tuple((start + by, end + by) for start, end in entity.mentions)
    return entity._replace(id=f"{name} {entity.id}", mentions=mentions)


def _f1(found: set[tuple[str, str]], gold: set[tuple[str, str]], abstracts: set[str]) -> float:
    tally = PRFScore()
    tally.score_set(
        *({p for p in pairs if p[0].split()[0] in abstracts} for pairs in (found, gold))
    )
    return tally.fscore


if __name__ == "__main__":
    run(main)
