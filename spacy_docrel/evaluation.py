"""Scoring a pipeline on annotated documents, under any of the protocols."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .annotation import Link, Mention
from .component import DocRelation
from .errors import DocRelError
from .formats.record import Record, as_records, to_doc
from .mentions import MENTIONS_KEY
from .pipelines import entity_finders, extract, relation_component
from .scorer import Excuse, Verdict, judge, summarise
from .storage import load_links, load_source, store_links


class Evaluation(NamedTuple):
    scores: dict[str, Any]
    verdicts: list[list[Verdict]]  # for each document


def with_gold_entities(references: Iterable[Doc]) -> list[Doc]:
    docs = [reference.copy() for reference in references]
    for doc in docs:
        doc.user_data.clear()
        if MENTIONS_KEY not in doc.spans:
            doc.spans[MENTIONS_KEY] = doc.ents
    return docs


def without_entities(references: Iterable[Doc], nlp: Language) -> list[Doc]:
    if not entity_finders(nlp):
        raise DocRelError(
            f"The pipeline {nlp.pipe_names} finds no entities. Score it with gold ones."
        )
    return [nlp.make_doc(reference.text) for reference in references]


def with_entities_of(references: Iterable[Doc], others: Iterable[Doc], nlp: Language) -> list[Doc]:
    """Give each reference's text the mentions of the other documents that have its ID."""
    by_id: dict[str, list[Record]] = defaultdict(list)
    for record in as_records(others):
        by_id[record.id].append(record)
    docs = []
    for number, reference in enumerate(references, start=1):
        name, text = load_source(reference)[0] or str(number), reference.text
        if not by_id[name] or any(record.text.rstrip() != text.rstrip() for record in by_id[name]):
            raise DocRelError(
                f"The entity files lack document {name}, or have another text for it. "
                "Use files made from the same corpus."
            )
        mentions: list[Mention] = [mention for record in by_id[name] for mention in record.mentions]
        docs.append(to_doc(Record(name, text, mentions), nlp))
    return with_gold_entities(docs)


def evaluate(
    nlp: Language,
    references: Sequence[Doc],
    inputs: Iterable[Doc],
    *,
    excuse: Excuse | None = None,
    given_pairs: bool = False,
) -> Evaluation:
    """Score what the pipeline makes of the inputs. `given_pairs` scores only the choice of
    a label, for the pairs within a sentence that the references say are related."""
    if not any(load_links(reference) for reference in references):
        raise DocRelError(
            "The input has no gold relations to score against. Give an annotated corpus."
        )
    component = relation_component(nlp)
    if given_pairs:
        references = [_within_sentences(reference, component) for reference in references]
    examples = [Example(*pair) for pair in zip(extract(nlp, inputs), references, strict=True)]
    if given_pairs:
        predicted = [example.predicted for example in examples]
        component.set_annotations(predicted, component.label_given_pairs(examples))
    judgement = judge(examples, component.reading, excuse)
    scores = summarise(judgement)
    if judgement.by_id:
        scores |= _count_pairs(references, component, excuse)
    n_annotated = sum(load_links(doc) is not None for doc in references)
    return Evaluation({"documents": n_annotated, **scores}, judgement.verdicts)


def _within_sentences(reference: Doc, component: DocRelation) -> Doc:
    if load_links(reference) is None:
        return reference
    gold = component.reading.gold(reference)
    sentences = component.reading.sentences(reference, gold.groups)
    doc = reference.copy()
    store_links(
        doc,
        [k for k in gold.links if not sentences.separate(gold.entity(k.head), gold.entity(k.tail))],
    )
    return doc


def _count_pairs(
    references: Sequence[Doc], component: DocRelation, excuse: Excuse | None
) -> dict[str, int]:
    """Count the pairs of gold IDs whose types can be related, as papers do to describe a corpus."""
    type_pairs = {(head, tail) for head, tail, *_ in component.schema.type_pairs}
    type_of = component.reading.entity_type
    pairs = excused = 0
    for gold in map(component.reading.gold, references):
        related = {(head, tail) for head, _, tail in gold.facts}
        for head, tail in permutations((group for group in gold.groups if group.linked), 2):
            if (type_of(head.label), type_of(tail.label)) in type_pairs:
                fact = gold.fact(Link(head, "", tail))
                pairs += 1
                excused += bool(excuse and (fact[0], fact[2]) not in related and excuse(fact, gold))
    return {"pairs": pairs, "pairs_left_out": excused}
