"""Score `biomed` or `cdr`: with gold entities, from raw text, and where it loses between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_docrel.document.identifiers import standard_type
from spacy_docrel.document.mentions import find_mentions
from spacy_docrel.document.storage import load_relations, store_relations
from spacy_docrel.formats.record import Record, from_doc, to_doc
from spacy_docrel.pipeline.evaluating import evaluate, with_entities_of, with_gold_entities
from spacy_docrel.pipeline.loading import load_pipeline

from .command import run
from .corpora import TASK_ENTITIES, find_corpus, read_sources
from .protocols import papers_filter

CORPORA = {"biomed": "biored", "cdr": "cdr"}
_COLUMNS = {
    "rel_p": "Precision",
    "rel_r": "Recall",
    "rel_f": "F1",
    "rel_intra_f": "Within",
    "rel_inter_f": "Across",
    "rel_pair_f": "Any label",
    "rel_calibration_error": "Calibration error",
}


def main(name: str, split: str = "test") -> None:
    report(load_pipeline(name), name, split)


def report(nlp: Language, name: str, split: str) -> None:
    references = find_corpus(CORPORA[name]).read(split)
    texts = (reference.text for reference in references)
    found = [from_doc(doc) for doc in nlp.pipe(texts, disable=["doc_relation"])]
    print(
        f"| Entities | {' | '.join(_COLUMNS.values())} |\n" + "| --- " * (len(_COLUMNS) + 1) + "|"
    )
    for title, scores in _scores(nlp, name, split, references, found):
        print(f"| {title} | {' | '.join(f'{100 * scores[key]:.1f}' for key in _COLUMNS)} |")
    tally = PRFScore()
    for record, reference in zip(found, references, strict=True):
        tally.score_set(
            *({*map(_place, own)} for own in (record.mentions, find_mentions(reference)))
        )
    print("NER:", ", ".join(f"{key} {100 * value:.1f}" for key, value in tally.to_dict().items()))


def _scores(
    nlp: Language, name: str, split: str, references: Sequence[Doc], found: Sequence[Record]
) -> Iterator[tuple[str, dict[str, Any]]]:
    gold = with_gold_entities(references)
    yield "Raw text", evaluate(nlp, references, None).scores
    yield "Gold", evaluate(nlp, references, gold).scores
    for title, keeps_wrong in (("Found, with gold IDs", True), ("And no wrong mention", False)):
        pairs = zip(found, references, strict=True)
        inputs = [to_doc(_with_gold_ids(*pair, keeps_wrong), nlp) for pair in pairs]
        yield title, evaluate(nlp, references, inputs).scores
    if name == "cdr":
        yield "Gold, filtered", evaluate(nlp, references, gold, is_left_out=papers_filter()).scores
        if split == "test":
            inputs = with_entities_of(references, read_sources(TASK_ENTITIES), nlp)
            yield "DNorm and tmChem", evaluate(nlp, references, inputs).scores
        for label, title in (("CID", "ChemDisGene"), ("treats", "ChemDisGene, treatments")):
            docs = [_as_cid(doc, label) for doc in find_corpus("distant").read(split)]
            yield title, evaluate(nlp, docs, with_gold_entities(docs)).scores


def _place(mention: Any) -> tuple[int, int, str]:
    return mention.start, mention.end, standard_type(mention.label)


def _with_gold_ids(record: Record, reference: Doc, keeps_wrong: bool) -> Record:
    """Give each mention that the NER found rightly its gold ID."""
    places, gold = {*map(_place, record.mentions)}, find_mentions(reference)
    right = [m._replace(label=standard_type(m.label)) for m in gold if _place(m) in places]
    wrong = places - {*map(_place, gold)} if keeps_wrong else set()
    return replace(record, mentions=right + [m for m in record.mentions if _place(m) in wrong])


def _as_cid(doc: Doc, label: str) -> Doc:
    """Keep the relations with this label. The recall of treatments is then a rate of error."""
    kept = (own for own in load_relations(doc) or () if own.label == label)
    store_relations(doc, [relation._replace(label="CID") for relation in kept])
    return doc


if __name__ == "__main__":
    run(main)
