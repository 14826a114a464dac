"""The one way from a document to its relations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..architectures.shim import shim_of
from ..document.annotation import Relation
from ..document.storage import has_predicted_entities
from ..errors import DocRelError
from ..features.batching import Batch, group_by_size, sizes_to_score
from ..features.instances import Instance, make_instance
from ..features.premises import with_topic_pairs
from .calibration import Calibration, sigmoid
from .decoding import Scored, merge_directions, penalize_hypernyms, relations_above
from .learned import Learned
from .settings import Settings


@dataclass(frozen=True)
class Predictor:
    """A model, with what it has learned and the settings that it runs under."""

    model: Model
    learned: Learned
    settings: Settings

    def instance(self, doc: Doc, annotated: Doc | None = None) -> Instance:
        """Read the Doc, with the mentions of `annotated` if that is given."""
        if not self.learned.schema.type_pairs:
            raise DocRelError(
                "The doc_relation component is not trained. Train it with `spacy train`, or add a "
                'bundled one: nlp.add_pipe("doc_relation", config={"pretrained": "cdr"}).'
            )
        reader, schema, shim = self.settings.reader, self.learned.schema, shim_of(self.model)
        content = reader.content(doc, annotated)
        instance = make_instance(content, reader, schema, shim.max_sentences, doc)
        return with_topic_pairs(instance, schema.reach) if shim.description else instance

    def relations(self, instances: Sequence[Instance]) -> list[list[Relation]]:
        """Return the relations of each instance that reach the threshold."""
        found = []
        for scored in self.score_pairs(instances):
            calibration = self._calibration_for(scored.instance.doc)
            threshold = self.settings.threshold
            found.append(
                relations_above(
                    scored.calibrated(calibration),
                    calibration.threshold if threshold is None else threshold,
                    self.learned.schema.labels,
                    exclusive=self.settings.exclusive,
                )
            )
        return found

    def score_pairs(self, instances: Sequence[Instance]) -> list[Scored]:
        """Return the network's own scores. It runs in batches of a size that suits the device."""
        schema = self.learned.schema
        outputs = [(np.zeros((0, len(schema.labels))), instance.pairs) for instance in instances]
        for positions in group_by_size(sizes_to_score(instances)):
            batch = Batch.of([instances[position] for position in positions], schema)
            logits, mentions = self.model.predict(batch)
            sentences = np.concatenate([i.mention_sentence for i in batch.instances])[mentions]
            scores, evidence = batch.split_pairs(sigmoid(logits)), batch.split_pairs(sentences)
            for position, *output in zip(positions, scores, evidence, strict=True):
                outputs[position] = output[0], output[1]
        is_symmetric = np.array([label in self.settings.symmetric for label in schema.labels])
        results = []
        for instance, (own, sentences) in zip(instances, outputs, strict=True):
            if penalty := self.settings.hypernym_penalty:
                own = penalize_hypernyms(instance, own, penalty)
            own, is_repeat = merge_directions(instance, own, is_symmetric)
            is_allowed = schema.allowed_labels[tuple(instance.entity_type[instance.pairs].T)]
            results.append(Scored(instance, own * is_allowed, is_allowed & ~is_repeat, sentences))
        return results

    def _calibration_for(self, doc: Doc | None) -> Calibration:
        raw_text = self.learned.raw_text_calibration
        is_raw = raw_text is not None and doc is not None and has_predicted_entities(doc)
        return raw_text if raw_text and is_raw else self.learned.calibration
