"""What is in a corpus, and which of its relations a model could find at all."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..document.annotation import Relation
from ..document.reader import DocReader
from ..errors import DocRelError
from ..features.instances import make_instance
from ..features.passages import DEFAULT_MAX_SENTENCES
from ..features.schema import Sample, Schema, learn_schema
from ..features.targets import gold_rows
from ..formats.record import Record
from .editing import seems_negative, text_key
from .plan import Plan, gold_of

_RARE = 10


@dataclass
class Survey:
    n_documents: int = 0
    n_unannotated: int = 0
    n_candidates: int = 0
    n_across_sentences: int = 0
    entity_labels: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    type_pairs: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # with the label
    # Why a relation is no candidate, with a document for each such relation.
    out_of_reach: dict[str, list[str]] = field(default_factory=dict)
    texts: dict[bytes, list[str]] = field(default_factory=dict)

    @property
    def recall(self) -> float:
        return 1 - sum(map(len, self.out_of_reach.values())) / max(self.labels.total(), 1)


def schema_for(records: Iterable[Record], plan: Plan) -> Schema:
    samples = (
        Sample.of(gold_of(r, plan.reader), plan.reader) for r in records if r.relations is not None
    )
    return learn_schema(samples, plan.max_distance)


def survey(records: Iterable[Record], plan: Plan, schema: Schema) -> Survey:
    found = Survey()
    for record in records:
        found.n_documents += 1
        found.n_unannotated += record.relations is None
        found.texts.setdefault(text_key(record.text), []).append(record.id)
        found.entity_labels.update(label for *_, label in {m[:3] for m in record.mentions})
        if record.relations is not None:
            _add_relations(found, record, plan.reader, schema)
    return found


def concerns(names: Sequence[str], surveys: Sequence[Survey], plan: Plan) -> Iterator[str]:
    """The first survey is that of the training set."""
    train = surveys[0]
    for label in filter(seems_negative, train.labels):
        yield f"{label!r} seems to mean no relation. If so, convert with --no-relation {label}."
    if rare := [f"{label} ({n})" for label, n in sorted(train.labels.items()) if n < _RARE]:
        yield f"Rare labels, with under {_RARE} examples in {names[0]}: {', '.join(rare)}."
    if both_ways := sorted(_run_both_ways(train) - set(plan.reader.symmetric)):
        yield (
            f"These labels join two types in either order: {', '.join(both_ways)}. "
            "Name any that have no direction with --symmetric."
        )
    for number, (name, own) in enumerate(zip(names, surveys, strict=True)):
        if own.n_unannotated:
            yield f"{name}: {own.n_unannotated:,} documents are not annotated, and teach nothing."
        for reason, ids in own.out_of_reach.items():
            yield f"{name}: {len(ids):,} relations cannot be found: {reason} (first in {ids[0]})."
        if repeats := [ids for ids in own.texts.values() if len(ids) > 1]:
            first = " and ".join(repeats[0][:2])
            yield f"{name}: {len(repeats):,} texts occur more than once (first as {first})."
        for other_name, other in zip(names[:number], surveys, strict=False):
            if shared := [ids[0] for key, ids in own.texts.items() if key in other.texts]:
                yield f"{name} shares {len(shared):,} texts with {other_name} (first {shared[0]})."


def _add_relations(found: Survey, record: Record, reader: DocReader, schema: Schema) -> None:
    gold = gold_of(record, reader)
    max_sentences = DEFAULT_MAX_SENTENCES if reader.grouping == "entity" else None
    try:
        instance = make_instance(gold.content, reader, schema, max_sentences)
    except DocRelError as error:
        raise DocRelError(f"{record.id}: {error}") from error
    found.n_candidates += len(instance.pairs)
    sentences, reached = gold.content.sentences, {fact for _, fact in gold_rows(instance, gold)}
    for fact, relation in gold.facts.items():
        relation = relation._replace(
            head=gold.entity(relation.head), tail=gold.entity(relation.tail)
        )
        found.labels[relation.label] += 1
        found.type_pairs[relation.head.label, relation.label, relation.tail.label] += 1
        found.n_across_sentences += sentences.separate(relation.head, relation.tail)
        if fact not in reached or not _is_allowed(relation, reader, schema):
            found.out_of_reach.setdefault(_reason(relation, reader, schema), []).append(record.id)


def _reason(relation: Relation, reader: DocReader, schema: Schema) -> str:
    types = reader.entity_type(relation.head.label), reader.entity_type(relation.tail.label)
    if not (relation.head.mentions and relation.tail.mentions):
        return "one of their entities is never mentioned"
    if relation.head == relation.tail:
        return "they relate an entity to itself"
    if relation.label not in schema.labels:
        return "the training set lacks their label"
    if all(tuple(row[:2]) != types for row in schema.type_pairs):
        return "the training set never relates their two types"
    if not _is_allowed(relation, reader, schema):
        return "the training set never has their label between their two types"
    return "their entities are too far apart"


def _is_allowed(relation: Relation, reader: DocReader, schema: Schema) -> bool:
    head, tail = (reader.entity_type(end.label) for end in (relation.head, relation.tail))
    return (head, relation.label, tail) in schema.label_types


def _run_both_ways(found: Survey) -> set[str]:
    return {
        label
        for (head, label, tail), n in found.type_pairs.items()
        if head != tail and min(n, found.type_pairs[tail, label, head]) >= max(n / 3, _RARE)
    }
