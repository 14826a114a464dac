"""Where to cut a long document, for the models whose cost grows faster than its length."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..document.annotation import Offsets
from ..document.sentences import Sentences, cut_at
from ..errors import DocRelError

# The walk is cubic in the nodes of a graph.
MAX_NODES = 500
DEFAULT_MAX_SENTENCES = 40
# A heading or a short paragraph goes with what follows it.
_MIN_SENTENCES = 5
# How many sentences on either side of a cut are read together. With fewer, a pair has no rivals.
_BRIDGE_SENTENCES = 4
# How many sentences apart two mentions are still compared across a cut.
_REACH_IN_PARAGRAPH, _REACH_OVER_LINE_END = 2, 1
_WINDOW_SENTENCES = 200


class _Size(NamedTuple):
    characters: int
    mentions: int


_RUN_ON, _PIECE = _Size(2_000, 100), _Size(400, 20)
# Each mention may be an entity too, and their sentence is a node.
_MAX_MENTIONS = (MAX_NODES - 1) // 2


class Passage(NamedTuple):
    first: int  # sentence
    end: int
    is_bridge: bool = False
    reach: float = np.inf


def whole_or_passages(
    text: str,
    sentences: Sequence[Offsets],
    mention_sentence: np.ndarray,
    n_entities: int,
    max_sentences: int | None,
) -> list[Passage]:
    n_nodes = len(sentences) + len(mention_sentence) + n_entities
    if max_sentences is None or (len(sentences) <= max_sentences and n_nodes <= MAX_NODES):
        return [Passage(0, len(sentences))]
    if (most := np.bincount(mention_sentence).max(initial=0)) > _MAX_MENTIONS:
        raise DocRelError(
            f"{most:,} mentions overlap one another, and the document graph takes {_MAX_MENTIONS}. "
            "Give it fewer, or train the FastContextAware model."
        )
    return find_passages(text, sentences, mention_sentence, max_sentences)


def without_run_ons(text: str, sentences: Sentences, mentions: Sequence[Offsets]) -> Sentences:
    """Cut what is too long to be a sentence: a list, a table, or text without punctuation.
    The mentions are sorted."""
    cuts, starts = [], [start for start, _ in mentions]
    for start, end in sentences.offsets:
        first, after = bisect_left(starts, start), bisect_left(starts, end)
        if end - start <= _RUN_ON.characters and after - first <= _RUN_ON.mentions:
            continue
        while True:
            following = bisect_right(starts, start) + _PIECE.mentions
            limit = min([start + _PIECE.characters, *starts[following : following + 1]])
            if limit >= end:
                break
            space = text.rfind(" ", (start + limit) // 2, limit)
            cuts.append(start := space + 1 if space >= 0 else limit)
    if not cuts:
        return sentences
    return cut_at(text, sorted(sentences.starts + cuts), mentions)


def find_passages(
    text: str, sentences: Sequence[Offsets], mention_sentence: np.ndarray, max_sentences: int
) -> list[Passage]:
    """Cut at line ends where possible, and bridge each cut. The text is plain."""
    # At most this many nodes of the graph come before each sentence.
    nodes = [0, *(1 + 2 * np.bincount(mention_sentence, minlength=len(sentences))).cumsum()]
    cuts = [0]
    for number, ((_, end), (start, _)) in enumerate(pairwise(sentences), start=1):
        length = number - cuts[-1]
        if (
            (length >= _MIN_SENTENCES and "\n" in text[end:start])
            or 3 * length >= max_sentences
            or nodes[number + 1] - nodes[cuts[-1]] > MAX_NODES
        ):
            cuts.append(number)
    passages = [Passage(*bounds) for bounds in pairwise([*cuts, len(sentences)])]
    for cut in cuts[1:]:
        ends_line = "\n" in text[sentences[cut - 1][1] : sentences[cut][0]]
        reach = _REACH_OVER_LINE_END if ends_line else _REACH_IN_PARAGRAPH
        for width in range(_BRIDGE_SENTENCES, 0, -1):
            first, end = max(cut - width, 0), min(cut + width, len(sentences))
            if nodes[end] - nodes[first] <= MAX_NODES:
                passages.append(Passage(first, end, is_bridge=True, reach=reach))
                break
    return passages


def windows(n_sentences: int, reach: int) -> list[Passage]:
    """Cover every two sentences that are within reach. This is how a model that predicts on any
    length whole is trained on a very long text, whose gradients would not fit in memory."""
    if n_sentences <= 2 * _WINDOW_SENTENCES or reach > _WINDOW_SENTENCES:
        return [Passage(0, n_sentences)]
    cuts = range(0, n_sentences, _WINDOW_SENTENCES)
    return [
        *(Passage(cut, min(cut + _WINDOW_SENTENCES, n_sentences)) for cut in cuts),
        *(Passage(cut - reach, min(cut + reach, n_sentences), True) for cut in cuts[1:] if reach),
    ]
