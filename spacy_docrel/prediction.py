"""Running a model over instances, in batches of a size that suits the device."""

from collections.abc import Collection, Sequence

import numpy as np
from thinc.api import Model

from .batching import Batch, group_by_size, sizes_to_score
from .calibration import Calibration
from .decoding import Scored, merge_directions
from .instances import Instance
from .loss import sigmoid
from .schema import Schema


def score_pairs(
    model: Model,
    instances: Sequence[Instance],
    schema: Schema,
    symmetric: Collection[str],
    calibration: Calibration,
) -> list[Scored]:
    outputs = [(np.zeros((0, len(schema.labels))), instance.pairs) for instance in instances]
    for positions in group_by_size(sizes_to_score(instances)):
        batch = Batch.of([instances[position] for position in positions], schema)
        logits, mentions = model.predict(batch)
        sentences = np.concatenate([i.mention_sentence for i in batch.instances])[mentions]
        rows = zip(batch.split_pairs(sigmoid(logits)), batch.split_pairs(sentences), strict=True)
        for position, output in zip(positions, rows, strict=True):
            outputs[position] = output
    is_symmetric = np.array([label in symmetric for label in schema.labels])
    results = []
    for instance, (scores, evidence) in zip(instances, outputs, strict=True):
        scores, is_repeat = merge_directions(instance, scores, is_symmetric)
        results.append(Scored(instance, calibration.apply(scores), is_repeat, evidence))
    return results
