"""Which ordered pairs of a document's entities are scored."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ..errors import DocRelError
from .passages import Passage

MAX_PAIRS = 2_000_000
# The reach of types that can be related at any distance.
UNLIMITED = np.iinfo(np.int32).max


def find_candidates(
    types: np.ndarray,
    mention_entity: np.ndarray,
    mention_sentence: np.ndarray,
    passages: Sequence[Passage],
    reach: np.ndarray,
) -> np.ndarray:
    """Return the sorted `(n_pairs, 2)` entities that share a passage, and whose types can be
    related at their distance."""
    n_entities = max(len(types), 1)
    if len(passages) == 1 and n_entities**2 <= MAX_PAIRS and _is_unlimited(reach):
        is_candidate = reach[types[:, None], types, 0] >= 0
        np.fill_diagonal(is_candidate, False)
        return np.argwhere(is_candidate)
    sentence, entity = np.divmod(
        np.unique(mention_sentence * n_entities + mention_entity), n_entities
    )
    codes = []
    for passage in passages:
        inside = slice(*np.searchsorted(sentence, [passage.first, passage.end]))
        pairs, offsets = _pairs_within(sentence[inside], entity[inside], reach.max(initial=0))
        head_types, tail_types = types[pairs].T
        before, after = reach[head_types, tail_types].T
        codes.append(pairs[(-before <= offsets) & (offsets <= after)] @ [n_entities, 1])
    return np.stack(np.divmod(np.unique(np.concatenate(codes)), n_entities), axis=1)


def _is_unlimited(reach: np.ndarray) -> bool:
    return bool(((reach < 0) | (reach == UNLIMITED)).all())


def nearby_pairs(
    sentences: Sequence[Sequence[int]], max_distance: int
) -> tuple[np.ndarray, np.ndarray]:
    """Pair the entities, each given as the sentences that mention it, once for each two
    sentences within the distance. Return the pairs and the offsets from head to tail."""
    places = sorted(
        {(sentence, entity) for entity, own in enumerate(sentences) for sentence in own}
    )
    sentence, entity = np.array(places, dtype=np.int64).reshape(-1, 2).T
    return _pairs_within(sentence, entity, max_distance)


def _pairs_within(
    sentence: np.ndarray, entity: np.ndarray, max_distance: int
) -> tuple[np.ndarray, np.ndarray]:
    first = np.searchsorted(sentence, sentence - max_distance, side="left")
    counts = np.searchsorted(sentence, sentence + max_distance, side="right") - first
    if counts.sum() > MAX_PAIRS:
        raise DocRelError(
            f"A document has {counts.sum():,} pairs of mentions to compare, and the limit is "
            f"{MAX_PAIRS:,}. Split it, or train with a lower `max_distance`."
        )
    head = np.repeat(np.arange(len(entity)), counts)
    tail = np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts)
    distinct = entity[head] != entity[tail]
    head, tail = head[distinct], tail[distinct]
    return np.stack([entity[head], entity[tail]], axis=1), sentence[tail] - sentence[head]


def sentence_offsets(sentences: Sequence[Sequence[int]], pairs: np.ndarray) -> np.ndarray:
    """Return the sentences from each head to its tail, where the two come closest."""
    offsets = [
        min((end - start for start, end in product(sentences[head], sentences[tail])), key=abs)
        for head, tail in pairs.tolist()
    ]
    return np.array(offsets, dtype=np.int64)
