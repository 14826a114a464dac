"""The ways in which papers narrow down or describe what is scored."""

from collections.abc import Sequence
from itertools import permutations

from ..document.annotation import Relation
from ..document.gold import Gold
from ..document.reader import DocReader
from ..features.instances import type_finder
from ..features.schema import Schema
from .matching import PairFilter


def within_sentences(gold: Gold) -> Gold:
    """Keep the relations whose entities share a sentence."""
    separate = gold.content.sentences.separate
    kept = [r for r in gold.relations if not separate(gold.entity(r.head), gold.entity(r.tail))]
    return Gold(gold.content, kept, gold.grouping, gold.symmetric, gold.coverage)


def count_pairs(
    golds: Sequence[Gold], reader: DocReader, schema: Schema, is_left_out: PairFilter | None
) -> dict[str, int]:
    """Count the pairs of gold IDs whose types can be related, and those that the filter drops."""
    type_of, n_pairs, n_left_out = type_finder(reader, schema), 0, 0
    for gold in golds:
        related = {(head, tail) for head, _, tail in gold.facts}
        known = [e for e in gold.entities if e.linked and type_of(e.label) is not None]
        for head, tail in permutations(known, 2):
            if schema.reach[type_of(head.label), type_of(tail.label), 0] >= 0:
                fact = gold.fact(Relation(head, "", tail))
                n_pairs += 1
                is_unrelated = (fact[0], fact[2]) not in related
                n_left_out += bool(is_left_out and is_unrelated and is_left_out(fact, gold))
    return {"pairs": n_pairs, "pairs_left_out": n_left_out}
