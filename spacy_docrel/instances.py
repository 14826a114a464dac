"""A document as the arrays that the models read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from .annotation import Group
from .passages import Passage
from .sentences import Sentences


@dataclass
class Instance:
    """Words, sentences, mentions and entities are numbered in text order."""

    doc: Doc | None  # only the encoders that read tokens need it
    groups: list[Group]
    sentences: Sentences
    words: list[str]
    word_starts: np.ndarray  # (n_words,) characters
    sentence_lengths: np.ndarray  # (n_sentences,) words
    mention_words: np.ndarray  # (n_mentions, 2) first word and one past the last
    mention_sentence: np.ndarray  # (n_mentions,)
    mention_entity: np.ndarray  # (n_mentions,)
    entity_type: np.ndarray  # (n_entities,)
    pairs: np.ndarray  # (n_pairs, 2) head and tail entity, sorted
    passages: Sequence[Passage]  # the parts to read on their own, if there are several
    is_excerpt: bool = False

    def excerpt(self, first: int, end: int) -> tuple["Instance", np.ndarray, int]:
        """Return these sentences, without pairs. Add what their entities and their first
        mention are in the whole."""
        start, stop = self._sentence_starts[[first, end]]
        mentions = slice(*np.searchsorted(self.mention_sentence, [first, end]).tolist())
        entities, mention_entity = np.unique(self.mention_entity[mentions], return_inverse=True)
        excerpt = Instance(
            doc=self.doc,
            groups=[self.groups[entity] for entity in entities],
            sentences=Sentences(self.sentences.offsets[first:end]),
            words=self.words[start:stop],
            word_starts=self.word_starts[start:stop],
            sentence_lengths=self.sentence_lengths[first:end],
            mention_words=self.mention_words[mentions] - start,
            mention_sentence=self.mention_sentence[mentions] - first,
            mention_entity=mention_entity,
            entity_type=self.entity_type[entities],
            pairs=self.pairs[:0],
            passages=[Passage(0, end - first)],
            is_excerpt=True,
        )
        return excerpt, entities, mentions.start

    def pair_rows(self, pairs: np.ndarray) -> np.ndarray:
        """Return where each pair stands among the candidates, or -1."""
        if not len(self.pairs):
            return np.full(len(pairs), -1)
        candidates, wanted = self._pair_codes, pairs @ [len(self.groups), 1]
        rows = np.searchsorted(candidates, wanted).clip(max=len(candidates) - 1)
        return np.where(candidates[rows] == wanted, rows, -1)

    @cached_property
    def _pair_codes(self) -> np.ndarray:
        return self.pairs @ [len(self.groups), 1]

    @cached_property
    def _sentence_starts(self) -> np.ndarray:
        return np.concatenate([[0], self.sentence_lengths.cumsum()])
