"""The `doc_relation` pipeline component."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import registry
from thinc.api import Model, Optimizer, set_dropout_rate

from ..architectures import entailment
from ..architectures.needs import at_declared_rates
from ..architectures.relabel import relabel
from ..document.annotation import Relation
from ..document.description import DESCRIPTION
from ..document.mentions import find_mentions, has_mentions
from ..document.relations import has_relations
from ..document.storage import load_relations, store_detail, store_prediction
from ..errors import DocRelError
from ..features.batching import Batch
from ..features.schema import Schema
from ..nn.loss import relation_loss
from . import starting_points, training
from .calibration import Calibration
from .dev_set import DevSet
from .gradients import loss_and_gradient
from .learned import Learned
from .prediction import Predictor
from .settings import Settings
from .silence import NO_ENTITIES, EntityTally, SilenceWarning
from .stages import entity_finders, gives_ids


class DocRelation(TrainablePipe):
    """Finds which entities of a Doc are related, and writes `doc._.relations`."""

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        settings: Settings,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.nlp, self.vocab, self.model, self.name = nlp, nlp.vocab, model, name
        self.settings, self.scorer = settings, scorer
        self.cfg: dict[str, Any] = {}
        self._dev: DevSet | None = None
        self._has_met_pairs = False

    @cached_property
    def learned(self) -> Learned:
        """A bundle is read only here, on first use. A saved component never gets this far."""
        if self.settings.pretrained is None:
            return Learned()
        self.model, learned = starting_points.from_bundle(self.settings.pretrained)
        return learned

    @property
    def predictor(self) -> Predictor:
        learned = self.learned
        return Predictor(
            self.model, learned, self.settings.with_defaults(learned.inherited_settings)
        )

    @property
    def labels(self) -> tuple[str, ...]:
        # spaCy asks for them while it loads a pipeline, before it reads this component.
        if self.settings.pretrained and "learned" not in vars(self):
            return starting_points.bundled_labels(self.settings.pretrained)
        return tuple(self.learned.schema.labels)

    @property
    def label_data(self) -> dict[str, Any]:
        return asdict(self.learned.schema)

    @property
    def calibration(self) -> Calibration:
        return self.learned.calibration

    @property
    def threshold(self) -> float:
        """The lowest score to keep: the setting, or else the one that training chose."""
        given = self.settings.threshold
        return self.calibration.threshold if given is None else given

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self.settings = replace(self.settings, threshold=value)

    def __call__(self, doc: Doc) -> Doc:
        """Write the Doc's relations."""
        (doc,) = self.pipe([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Write the relations of each Doc. Warn at the end if their entities allowed none."""
        tally, lacks_entities = EntityTally([self.predictor]), False
        key, has_finder = self.settings.spans_key, bool(entity_finders(self.nlp))
        for doc in super().pipe(stream, batch_size=batch_size):
            if not self._has_met_pairs:
                tally.add(find_mentions(doc, key))
                was_searched = has_finder and has_mentions(doc, key)
                lacks_entities |= not was_searched and bool(doc.text.strip())
            yield doc
        # Once there were pairs to score, the settings are right.
        if self._has_met_pairs:
            return
        if tally.ignored and not tally.allows_pairs:
            warnings.warn(tally.describe_ignored(), SilenceWarning, stacklevel=2)
        elif lacks_entities and not tally.counts:
            warnings.warn(NO_ENTITIES, SilenceWarning, stacklevel=2)

    def predict(self, docs: Iterable[Doc]) -> list[list[Relation]]:
        """Return the relations of each Doc, which is left as it is."""
        predictor = self.predictor
        instances = [predictor.instance(doc) for doc in docs]
        self._has_met_pairs |= any(len(instance.pairs) for instance in instances)
        return predictor.relations(instances)

    def set_annotations(self, docs: Iterable[Doc], relations: Iterable[list[Relation]]) -> None:
        """Store what `predict` returned."""
        description = entailment.description_of(self.model)
        carried = description and json.dumps(description.to_json())
        for doc, own in zip(docs, relations, strict=True):
            store_prediction(doc, own, self.name)
            if carried:
                store_detail(doc, DESCRIPTION, carried)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch of examples, and add its loss to `losses`."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples, predictor = list(examples), self.predictor
        validate_examples(examples, "DocRelation.update")
        instances = [training.training_instance(example, predictor) for example in examples]
        if not any(instance.words for instance in instances):
            return losses
        batch = Batch.of(instances, self.learned.schema)
        set_dropout_rate(self.model, drop)
        losses[self.name] += self._backpropagate(examples, batch)
        if batch.perturbations:
            self._backpropagate(examples, batch)
        if sgd:
            self.finish_update(sgd)
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: tuple[Batch, np.ndarray]
    ) -> tuple[float, np.ndarray]:
        """Given a batch and its logits, return the loss per document and its gradient."""
        (batch, logits), predictor = scores, self.predictor
        targets = [
            training.training_targets(example, instance, predictor)
            for example, instance in zip(examples, batch.instances, strict=True)
        ]
        return loss_and_gradient(relation_loss, logits, np.concatenate(targets), len(targets))

    def finish_update(self, sgd: Optimizer) -> None:
        """Change the weights. Calibrate those that `spacy train` is about to evaluate and save."""
        self.model.finish_update(at_declared_rates(self.model, sgd))
        if self._dev and self._dev.count_step():
            with self.nlp.use_params(sgd.averages):
                if self.settings.use_gold_ents:
                    self.calibrate(self._dev.encoded())
                else:
                    self.calibrate(self._dev.docs, self._dev.from_raw_text())

    def calibrate(self, docs: Iterable[Doc], found: Iterable[Doc] | None = None) -> None:
        """Fit the scores and the threshold to annotated Docs that training did not see. `found`
        has the same texts with a NER's entities, to fit them to those in place of the gold ones."""
        docs = list(docs)
        pairs = zip(docs, docs if found is None else found, strict=True)
        if not (annotated := {doc: own for doc, own in pairs if has_relations(doc)}):
            raise DocRelError("Calibration needs documents whose relations are annotated.")
        labels = {own.label for doc in annotated for own in load_relations(doc) or ()}
        if labels and labels.isdisjoint(self.labels):
            raise DocRelError(
                f"To calibrate, the relations need the model's labels {list(self.labels)}, not "
                f"{sorted(labels)}. Rename them with `docrel convert --rename`."
            )
        calibration = training.calibration_on(annotated, self.predictor)
        self.learned = replace(self.learned, calibration=calibration, raw_text_calibration=None)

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
        if description := entailment.description_of(self.model):
            fitted = Calibration(**calibration or {"threshold": description.threshold})
            self.learned = Learned(entailment.schema_of(description), fitted)
            self.prepare_training(nlp or self.nlp, dev)
            self.model.initialize()
            return
        old = self.learned.schema
        added = () if old.type_pairs else old.labels
        if start_from is not None:
            old = starting_points.copy_weights(start_from, self.model)
        elif self.settings.pretrained and not any(
            has_relations(e.reference) for e in get_examples()
        ):
            return  # It is other components that are being initialized.
        settings = self.predictor.settings
        schema = Schema(**labels) if labels else training.schema_of(get_examples(), settings)
        schema = schema.with_labels(added)
        if unknown := sorted(set(self.settings.symmetric) - set(schema.labels)):
            raise DocRelError(f"`symmetric` names {unknown}, but the labels are {schema.labels}.")
        self.learned = replace(
            self.learned,
            schema=schema,
            calibration=Calibration(**calibration or {}),
            raw_text_calibration=None,
        )
        self.prepare_training(nlp or self.nlp, dev)
        if self.settings.pretrained or start_from is not None:
            relabel(self.model, old, schema)
            return
        sample = islice((example for example in get_examples() if len(example.reference)), 2)
        instances = [self.predictor.instance(e.predicted, e.reference) for e in sample]
        self.model.initialize(X=Batch.of(instances, schema))

    def prepare_training(self, nlp: Language, dev: str | None) -> None:
        """Name the pipeline that is being trained, and the file to calibrate on."""
        self.nlp, self._dev = nlp, DevSet(dev, nlp, self.name) if dev else None

    def add_label(self, label: str) -> int:
        """Add a relation label, before training or after it. Return 1 if it is new, and else 0."""
        if not isinstance(label, str) or not label.strip():
            raise DocRelError(f"A label is a string with some text, not {label!r}.")
        old = self.learned.schema
        if label in old.labels:
            return 0
        if entailment.description_of(self.model):
            raise DocRelError(f"This model's labels are described. Describe {label!r} there too.")
        self.learned = self.learned.with_label(label)
        if old.type_pairs:
            relabel(self.model, old, self.learned.schema)
        return 1

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Compare the predicted relations with the gold ones.

        spaCy's corpus gives the predicted Docs no entities. Where nothing upstream looked for any,
        the relations are those between the gold entities, as with spaCy's `entity_linker`.
        """
        if self.scorer is None:
            return {}
        examples, predictor = list(examples), self.predictor
        bare = [e for e in examples if not has_mentions(e.predicted, self.settings.spans_key)]
        if self.settings.use_gold_ents:
            instances = [predictor.instance(e.predicted, e.reference) for e in bare]
            self.set_annotations((e.predicted for e in bare), predictor.relations(instances))
        has_ids = len(bare) == len(examples) or gives_ids(self.nlp)
        return self.scorer(examples, reader=predictor.settings.reader, has_ids=has_ids, **kwargs)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the component whole: it never depends on a bundle again."""
        self.cfg = self.learned.to_cfg()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """As `to_bytes`, into a folder."""
        self.cfg = self.learned.to_cfg()
        super().to_disk(path, exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "DocRelation":
        """Load what `to_bytes` gave, in this release or an earlier one."""
        return self._load(super().from_bytes, bytes_data, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "DocRelation":
        """Load what `to_disk` wrote, in this release or an earlier one."""
        return self._load(super().from_disk, path, exclude)

    def _load(self, load: Callable, source: Any, exclude: Iterable[str]) -> "DocRelation":
        # The version comes first, since a newer model may not even parse.
        self.cfg = {}
        load(source, exclude=[*exclude, "model", "vocab"])
        self.learned = Learned.from_cfg(self.cfg, self.settings.pretrained)
        if self.learned.architecture:
            self.model = registry.resolve({"model": self.learned.architecture})["model"]
        load(source, exclude=exclude)
        return self

    def _backpropagate(self, examples: Iterable[Example], batch: Batch) -> float:
        output, backprop = self.model.begin_update(batch)
        loss, d_logits = self.get_loss(examples, (batch, output.logits))
        backprop(d_logits)
        return loss
