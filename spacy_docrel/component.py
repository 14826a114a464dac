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
from spacy.util import load_model, registry
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from .annotation import Link
from .architectures.relabel import relabel
from .architectures.relation_model import reads_tokens
from .architectures.shim import shim_of
from .batching import Batch
from .calibration import Calibration, fit_calibration
from .decoding import Scored, best_links, links_above
from .errors import DocRelError, DocRelWarning
from .formats import read
from .instances import Instance
from .loss import mean_loss
from .mentions import has_mentions
from .passages import windows
from .prediction import score_pairs
from .reading import Content, Reading
from .relations import has_relations
from .schema import Schema, learn_schema
from .storage import load_links, store_prediction
from .targets import check_labels, pair_targets, related_pairs

_FORMAT_VERSION = 2


class DocRelation(TrainablePipe):
    """Finds which entities of a Doc are related, and writes `doc._.relations`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        reading: Reading,
        threshold: float | None,
        exclusive: bool,
        max_distance: int | None,
        use_gold_ents: bool,
        soft_targets: bool,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.reading = reading
        self._threshold = threshold
        self.exclusive = exclusive
        self.max_distance = max_distance
        self.use_gold_ents = use_gold_ents
        self.soft_targets = soft_targets
        self.scorer = scorer
        # Only what is learned: a setting kept here would override `spacy.load(config=...)`.
        self.cfg: dict[str, Any] = {}
        self._keep(Schema(), Calibration())
        self._dev: list[Doc] = []
        self._has_changed = False
        self._has_met_entities = False

    @property
    def threshold(self) -> float:
        """The lowest score to keep: the setting, or else the one that training chose."""
        return self.calibration.threshold if self._threshold is None else self._threshold

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self._threshold = value

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.schema.labels)

    @property
    def reads_tokens(self) -> bool:
        return reads_tokens(self.model)

    @property
    def label_data(self) -> dict[str, Any]:
        return asdict(self.schema)

    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        return self.relate([self.reading.content(doc) for doc in docs])

    def relate(self, contents: Sequence[Content]) -> list[list[Link]]:
        """As `predict`. The contents need a Doc only if the model `reads_tokens`."""
        instances = [self._arrange(content) for content in contents]
        self._warn_if_nothing_to_relate(contents, instances)
        return self._predict(instances)

    def set_annotations(self, docs: Iterable[Doc], links: Iterable[list[Link]]) -> None:
        for doc, doc_links in zip(docs, links, strict=True):
            store_prediction(doc, doc_links, self.name)

    def label_given_pairs(self, examples: Sequence[Example]) -> list[list[Link]]:
        """Choose one label for each pair that the reference says is related, somehow."""
        instances, given = [], []
        for example in examples:
            instance = self._instance(example.predicted)
            given.append(pairs := related_pairs(instance, self.reading.gold(example.reference)))
            candidates = np.unique(np.concatenate([instance.pairs, pairs]), axis=0)
            instances.append(replace(instance, pairs=candidates))
        return [
            best_links(scored, pairs, self.labels)
            for scored, pairs in zip(self._score_pairs(instances), given, strict=True)
        ]

    def calibrate(self, docs: Iterable[Doc]) -> None:
        """Fit the scores and the threshold to annotated Docs that training did not see."""
        docs = [doc for doc in docs if has_relations(doc)]
        if not docs:
            raise DocRelError("Calibration needs documents whose relations are annotated.")
        results = self._score_pairs([self._instance(doc) for doc in docs], raw=True)
        targets = [
            pair_targets(scored.instance, self.reading.gold(doc), self.labels)
            for doc, scored in zip(docs, results, strict=True)
        ]
        calibration = fit_calibration(
            np.concatenate([scored.scores for scored in results]),
            np.concatenate(targets),
            ~np.concatenate([scored.is_repeat for scored in results]),
            exclusive=self.exclusive,
        )
        self._keep(self.schema, calibration)
        self._has_changed = False

    def adopt(self, other: "DocRelation", architecture: dict[str, Any]) -> None:
        """Take over a trained model. Its config is saved with it, as the pipeline's lacks it."""
        self.model = other.model
        self.cfg["architecture"] = architecture
        self._keep(other.schema, other.calibration)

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
        batch = Batch.of([self._training_instance(example) for example in examples], self.schema)
        if not any(instance.words for instance in batch.instances):
            return losses
        set_dropout_rate(self.model, drop)
        targets = np.concatenate([*map(self._targets, examples, batch.instances)])
        loss = self._backpropagate(batch, targets)
        if batch.nudges:
            self._backpropagate(batch, targets)
        self._has_changed = True
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: tuple[Batch, np.ndarray]
    ) -> tuple[float, np.ndarray]:
        """Return the loss per document, and its gradient."""
        batch, logits = scores
        targets = np.concatenate([*map(self._targets, examples, batch.instances)])
        return mean_loss(logits, targets, len(batch.instances))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        dev: str | None = None,
        start_from: str | None = None,
        calibration: dict[str, Any] | None = None,
    ) -> None:
        """Build the model, or fit a pretrained one to the labels of the examples.

        `labels` takes a schema from `spacy init labels`. `dev` is a file to calibrate on whenever
        training is evaluated, `start_from` a pipeline whose weights to start from, and
        `calibration` the result of an earlier run, for one that has no data to spare.
        """
        validate_get_examples(get_examples, "DocRelation.initialize")
        is_bundled = "architecture" in self.cfg
        if start_from is not None:
            self._copy_weights(start_from)
        elif is_bundled and not any(has_relations(e.reference) for e in get_examples()):
            return  # It is other components that are being initialized.
        old_schema = self.schema
        schema = Schema(**labels) if labels else self._learn_schema(get_examples())
        self._keep(schema, Calibration(**calibration or {}))
        self._dev = list(read(dev, nlp or Language(self.vocab))) if dev else []
        if is_bundled or start_from is not None:
            relabel(self.model, old_schema, schema)
            return
        sample = islice((example for example in get_examples() if len(example.reference)), 2)
        instances = [self._instance(example.predicted, example.reference) for example in sample]
        self.model.initialize(X=Batch.of(instances, schema))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        # Only here do the averaged weights stand in the model. The examples may be a test set,
        # so they are never what is calibrated on.
        if recalibrates := self._has_changed and bool(self._dev):
            self.calibrate(self._dev)
        if self.scorer is None:
            return {}
        docs, instances = [], []
        for predicted, reference in ((e.predicted, e.reference) for e in examples):
            # spaCy's corpus gives the predicted Docs no entities, and nothing upstream found any.
            if self.use_gold_ents and not has_mentions(predicted, self.reading.spans_key):
                instances.append(self._instance(predicted, reference))
            elif recalibrates:
                instances.append(self._instance(predicted))
            else:
                continue
            docs.append(predicted)
        self.set_annotations(docs, self._predict(instances))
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
        if "architecture" in self.cfg:
            self.model = registry.resolve({"model": self.cfg["architecture"]})["model"]
        load(source, exclude=exclude)
        # Format 1 has no calibration.
        self._keep(Schema(**self.cfg["schema"]), Calibration(**self.cfg.get("calibration", {})))
        return self

    def _keep(self, schema: Schema, calibration: Calibration) -> None:
        self.schema, self.calibration = schema, calibration
        self.cfg |= {
            "version": _FORMAT_VERSION,
            "schema": asdict(schema),
            "calibration": asdict(calibration),
        }

    def _copy_weights(self, pipeline: str) -> None:
        try:
            *_, source = (p for _, p in load_model(pipeline).pipeline if isinstance(p, DocRelation))
            self.model.from_bytes(source.model.to_bytes())
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise DocRelError(
                f"`start_from` needs a pipeline with a doc_relation component whose model has the "
                f"same settings as this one, and {pipeline} is not one: {error}"
            ) from error
        self._keep(source.schema, source.calibration)

    def _backpropagate(self, batch: Batch, targets: np.ndarray) -> float:
        output, backprop = self.model.begin_update(batch)
        loss, d_logits = mean_loss(output.logits, targets, len(batch.instances))
        backprop(d_logits)
        return loss

    def _learn_schema(self, examples: Iterable[Example]) -> Schema:
        annotated = (e.reference for e in examples if has_relations(e.reference))
        samples = (
            self.reading.sample(self.reading.content(doc), load_links(doc) or [])
            for doc in annotated
        )
        schema = learn_schema(samples, self.max_distance)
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
        return self._arrange(self.reading.content(doc, annotated))

    def _arrange(self, content: Content) -> Instance:
        if not self.labels:
            raise DocRelError(
                f"The component {self.name!r} is not trained. Train it with `spacy train`, or add "
                f'a bundled one: nlp.add_pipe("doc_relation", config={{"pretrained": "cdr"}}).'
            )
        return self.reading.instance(content, self.schema, shim_of(self.model).max_sentences)

    def _training_instance(self, example: Example) -> Instance:
        if not self.use_gold_ents and not has_mentions(example.predicted, self.reading.spans_key):
            raise DocRelError(
                f"{self.name!r} trains on predicted entities, but nothing predicted any. Add the "
                "component that finds them to `annotating_components`, or set `use_gold_ents`."
            )
        instance = self._instance(
            example.predicted, example.reference if self.use_gold_ents else None
        )
        if shim_of(self.model).max_sentences is None:
            reach = int(self.schema.reach.max(initial=0))
            instance.passages = windows(len(instance.sentence_lengths), reach)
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
        gold = self.reading.gold(example.reference)
        check_labels(instance, gold, self.labels)
        return pair_targets(instance, gold, self.labels, soft=self.soft_targets)

    def _predict(self, instances: Sequence[Instance]) -> list[list[Link]]:
        return [
            links_above(scored, self.threshold, self.labels, exclusive=self.exclusive)
            for scored in self._score_pairs(instances)
        ]

    def _score_pairs(self, instances: Sequence[Instance], *, raw: bool = False) -> list[Scored]:
        calibration = Calibration() if raw else self.calibration
        return score_pairs(self.model, instances, self.schema, self.reading.symmetric, calibration)

    def _warn_if_nothing_to_relate(
        self, contents: Sequence[Content], instances: Sequence[Instance]
    ) -> None:
        # Once the labels have matched, a document with only other labels is no sign of trouble.
        self._has_met_entities |= any(instance.groups for instance in instances)
        if self._has_met_entities:
            return
        found = {mention.label for content in contents for mention in content.mentions}
        if found:
            warnings.warn(
                f"{self.name!r} knows the entity labels {list(self.schema.entity_types)}, but was "
                f"given only {sorted(found)}. Rename them with the `label_map` setting.",
                DocRelWarning,
                stacklevel=2,
            )
