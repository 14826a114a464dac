"""The `doc_relation` pipeline component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from .annotation import Link
from .batching import Batch, group_by_size
from .decoding import Scored, best_links, links_above
from .errors import DocRelError, DocRelWarning
from .instances import Instance, Reading, related_entities
from .loss import relation_loss, sigmoid
from .mentions import has_mentions
from .relations import has_relations
from .schema import Schema, learn_schema
from .storage import store_links

_FORMAT_VERSION = 1


class DocRelation(TrainablePipe):
    """Finds which entities of a Doc are related, and writes `doc._.relations`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        reading: Reading,
        threshold: float,
        max_distance: int | None,
        use_gold_ents: bool,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.reading = reading
        self.threshold = threshold
        self.max_distance = max_distance
        self.use_gold_ents = use_gold_ents
        self.scorer = scorer
        # Only what is learned: a setting kept here would override `spacy.load(config=...)`.
        self.cfg: dict[str, Any] = {"version": _FORMAT_VERSION, "schema": {}}
        self.schema = Schema()
        self._has_met_entities = False

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.schema.labels)

    @property
    def label_data(self) -> dict[str, Any]:
        return asdict(self.schema)

    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        docs = list(docs)
        instances = [self._instance(doc) for doc in docs]
        self._warn_if_nothing_to_relate(instances)
        return self._predict(instances)

    def set_annotations(self, docs: Iterable[Doc], links: Iterable[list[Link]]) -> None:
        for doc, doc_links in zip(docs, links, strict=True):
            store_links(doc, doc_links)

    def label_given_pairs(self, examples: Sequence[Example]) -> list[list[Link]]:
        """Choose one label for each pair that the reference says is related, somehow."""
        instances, given = [], []
        for example in examples:
            instance = self._instance(example.predicted)
            related = related_entities(instance.groups, self.reading.gold(example.reference))
            pairs = np.array([(head, tail) for head, _, tail in related], np.int64).reshape(-1, 2)
            given.append(np.unique(pairs, axis=0))
            instances.append(
                replace(instance, pairs=np.unique([*instance.pairs, *pairs], axis=0).reshape(-1, 2))
            )
        return [
            best_links(scored, pairs, self.labels, self.reading.symmetric)
            for scored, pairs in zip(self._score_pairs(instances), given, strict=True)
        ]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "DocRelation.update")
        batch = self._batch([self._training_instance(example) for example in examples])
        if not any(instance.words for instance in batch.instances):
            return losses
        set_dropout_rate(self.model, drop)
        output, backprop = self.model.begin_update(batch)
        loss, d_logits = self.get_loss(examples, (batch, output.logits))
        backprop(d_logits)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: tuple[Batch, np.ndarray]
    ) -> tuple[float, np.ndarray]:
        """Return the loss per document, and its gradient."""
        batch, logits = scores
        pairs = zip(examples, batch.instances, strict=True)
        targets = np.concatenate([self._targets(example, instance) for example, instance in pairs])
        loss, gradient = relation_loss(logits, targets)
        if not np.isfinite(loss):
            raise DocRelError(
                f"The loss of {self.name!r} is not a number. Lower the learning rate."
            )
        return loss / len(batch.instances), gradient / len(batch.instances)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
    ) -> None:
        """Build the model. `labels` takes a schema from `spacy init labels`."""
        validate_get_examples(get_examples, "DocRelation.initialize")
        self.schema = Schema(**labels) if labels else self._learn_schema(get_examples())
        self.cfg["schema"] = self.label_data
        sample = islice((example for example in get_examples() if len(example.reference)), 2)
        self.model.initialize(
            X=self._batch([self._instance(e.predicted, e.reference) for e in sample])
        )

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        examples = list(examples)
        if self.use_gold_ents:
            # spaCy's corpus gives the predicted Docs no entities, and nothing upstream found any.
            bare = [e for e in examples if not has_mentions(e.predicted, self.reading.spans_key)]
            instances = [self._instance(example.predicted, example.reference) for example in bare]
            self.set_annotations([example.predicted for example in bare], self._predict(instances))
        return self.scorer(examples, reading=self.reading, **kwargs)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "DocRelation":
        return self._load(super().from_bytes, bytes_data, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "DocRelation":
        return self._load(super().from_disk, path, exclude)

    def _load(self, load: Callable, source: Any, exclude: Iterable[str]) -> "DocRelation":
        # The version comes first, since a newer model may not even parse.
        load(source, exclude=[*exclude, "model", "vocab"])
        if self.cfg["version"] > _FORMAT_VERSION:
            raise DocRelError(
                f"{self.name!r} was saved by a newer spacy-docrel. Upgrade to load it."
            )
        load(source, exclude=exclude)
        self.schema = Schema(**self.cfg["schema"])
        return self

    def _learn_schema(self, examples: Iterable[Example]) -> Schema:
        annotated = (e.reference for e in examples if has_relations(e.reference))
        schema = learn_schema(map(self.reading.sample, annotated), self.max_distance)
        if not schema.labels:
            raise DocRelError(
                "The training data has no relations between mentioned entities. Make it with "
                "`docrel convert`, or set `doc._.relations` and save with "
                "`DocBin(store_user_data=True)`. Leave the corpus's `max_length` at 0: "
                "splitting a document discards its relations."
            )
        if unknown := sorted(set(self.reading.symmetric) - set(schema.labels)):
            raise DocRelError(f"`symmetric` names {unknown}, but the labels are {schema.labels}.")
        return schema

    def _instance(self, doc: Doc, annotated: Doc | None = None) -> Instance:
        if not self.labels:
            raise DocRelError(
                f"The component {self.name!r} is not trained. Train it with `spacy train`, or add "
                f'a trained one: nlp.add_pipe("doc_relation", source=spacy.load("my_model")).'
            )
        return self.reading.instance(doc, self.schema, annotated)

    def _training_instance(self, example: Example) -> Instance:
        if not self.use_gold_ents and not has_mentions(example.predicted, self.reading.spans_key):
            raise DocRelError(
                f"{self.name!r} trains on predicted entities, but nothing predicted any. Add the "
                "component that finds them to `annotating_components`, or set `use_gold_ents`."
            )
        instance = self._instance(
            example.predicted, example.reference if self.use_gold_ents else None
        )
        if has_relations(example.reference):
            return instance
        warnings.warn(
            "Some training documents have no relation annotation, and teach nothing. If they "
            "have no relations, say so with `doc._.relations = []`.",
            DocRelWarning,
            stacklevel=2,
        )
        return replace(instance, pairs=instance.pairs[:0])

    def _targets(self, example: Example, instance: Instance) -> np.ndarray:
        related = related_entities(instance.groups, self.reading.gold(example.reference))
        columns = {label: column for column, label in enumerate(self.labels)}
        if unknown := sorted({label for _, label, _ in related} - columns.keys()):
            raise DocRelError(
                f"The training data has labels that {self.name!r} was not initialized with: "
                f"{unknown}. Initialize a new component on all of the data."
            )
        cells = np.array([(h, t, columns[label]) for h, label, t in related], np.int64).reshape(
            -1, 3
        )
        rows = instance.pair_rows(cells[:, :2])
        targets = np.zeros((len(instance.pairs), len(columns)), dtype=np.float32)
        targets[rows[rows >= 0], cells[rows >= 0, 2]] = 1
        return targets

    def _batch(self, instances: Sequence[Instance]) -> Batch:
        return Batch(instances, len(self.schema.entity_types), len(self.labels))

    def _predict(self, instances: Sequence[Instance]) -> list[list[Link]]:
        return [
            links_above(scored, self.threshold, self.labels, self.reading.symmetric)
            for scored in self._score_pairs(instances)
        ]

    def _score_pairs(self, instances: Sequence[Instance]) -> list[Scored]:
        results = [Scored(i, np.zeros((0, len(self.labels))), i.pairs) for i in instances]
        for positions in group_by_size(instances):
            batch = self._batch([instances[position] for position in positions])
            logits, mentions = self.model.predict(batch)
            sentences = np.concatenate([i.mention_sentence for i in batch.instances])[mentions]
            rows = zip(
                batch.split_pairs(sigmoid(logits)), batch.split_pairs(sentences), strict=True
            )
            for position, (scores, evidence) in zip(positions, rows, strict=True):
                results[position] = Scored(instances[position], scores, evidence)
        return results

    def _warn_if_nothing_to_relate(self, instances: Sequence[Instance]) -> None:
        # Once the labels have matched, a document with only other labels is no sign of trouble.
        self._has_met_entities |= any(instance.groups for instance in instances)
        if self._has_met_entities:
            return
        found = {m.label for instance in instances for m in self.reading.mentions(instance.doc)}
        if found:
            warnings.warn(
                f"{self.name!r} knows the entity labels {list(self.schema.entity_types)}, but was "
                f"given only {sorted(found)}. Rename them with the `label_map` setting.",
                DocRelWarning,
                stacklevel=2,
            )
