"""Score a pipeline on CDR's dev abstracts joined into one document, and time it."""

import time
from collections.abc import Sequence

from spacy.scorer import PRFScore

from spacy_docrel.annotation import Group, Link
from spacy_docrel.formats.record import Record, from_doc, to_doc
from spacy_docrel.pipelines import extract, load_pipeline
from spacy_docrel.storage import load_links

from .command import run
from .corpora import find_corpus


def main(model: str) -> None:
    nlp = load_pipeline(model)
    records = [from_doc(doc) for doc in find_corpus("cdr").read("dev")]
    ordered = [record.id for record in records]
    halves = ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]
    gold = {
        (f"{record.id} {link.head.id}", f"{record.id} {link.tail.id}")
        for record in records
        for link in record.links or ()
    }
    print("| Abstracts | F1, first half | F1, second half | Seconds |\n" + "| --- " * 4 + "|")
    for title, parts in {
        "apart": [join([record], "\n") for record in records],
        "as paragraphs": [join(records, "\n")],
        "without line ends": [join(records, " ")],
    }.items():
        docs = [to_doc(part, nlp) for part in parts]
        started = time.perf_counter()
        links = [link for doc in extract(nlp, docs) for link in load_links(doc) or ()]
        seconds = time.perf_counter() - started
        found = {(k.head.id, k.tail.id) for k in links if k.head.linked and k.tail.linked}
        figures = [f"{100 * _f1(found, gold, set(half)):.1f}" for half in halves]
        print(f"| {title} | {' | '.join(figures)} | {seconds:.1f} |")


def join(records: Sequence[Record], line_end: str) -> Record:
    """Each abstract keeps its own entities: their IDs start with its own."""
    mentions, links, by = [], [], 0
    for record in records:
        mentions += [
            m._replace(
                start=m.start + by, end=m.end + by, kb_id=m.kb_id and f"{record.id} {m.kb_id}"
            )
            for m in record.mentions
        ]
        links += [
            Link(_moved(link.head, record.id, by), link.label, _moved(link.tail, record.id, by))
            for link in record.links or ()
        ]
        by += len(record.text) + 1
    text = "".join(f"{record.text}\n" for record in records).replace("\n", line_end)
    return Record("joined", text, mentions, links)


def _moved(group: Group, name: str, by: int) -> Group:
    mentions = tuple((start + by, end + by) for start, end in group.mentions)
    return group._replace(id=f"{name} {group.id}", mentions=mentions)


def _f1(found: set[tuple[str, str]], gold: set[tuple[str, str]], abstracts: set[str]) -> float:
    tally = PRFScore()
    tally.score_set(
        *({p for p in pairs if p[0].split()[0] in abstracts} for pairs in (found, gold))
    )
    return tally.fscore


if __name__ == "__main__":
    run(main)
