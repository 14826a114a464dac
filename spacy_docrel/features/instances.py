"""A document as the arrays that the models read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from spacy.tokens import Doc

from ..document.annotation import Entity
from ..document.content import Content
from ..document.reader import DocReader
from ..document.sentences import Sentences
from .candidates import find_candidates
from .passages import Passage, whole_or_passages, without_run_ons
from .schema import Schema


@dataclass
class Instance:
    """Words, sentences, mentions and entities are numbered in text order."""

    doc: Doc | None  # only the encoders that read tokens need it
    entities: list[Entity]
    sentences: Sentences
    words: list[str]  # as the plain text has them
    word_places: np.ndarray  # (n_words, 2) offsets into the original text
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
        start, stop = self.sentence_starts[[first, end]]
        mentions = slice(*np.searchsorted(self.mention_sentence, [first, end]).tolist())
        entities, mention_entity = np.unique(self.mention_entity[mentions], return_inverse=True)
        excerpt = Instance(
            doc=self.doc,
            entities=[self.entities[entity] for entity in entities],
            sentences=Sentences(self.sentences.offsets[first:end]),
            words=self.words[start:stop],
            word_places=self.word_places[start:stop],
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

    def without_idle_words(self) -> "Instance":
        """Keep of a sentence only its mentions, unless one of them is in a candidate pair."""
        if not len(self.pairs):
            return self
        is_read = np.zeros(len(self.sentence_lengths), dtype=bool)
        is_read[self.mention_sentence[np.isin(self.mention_entity, self.pairs)]] = True
        is_kept = is_read.repeat(self.sentence_lengths)
        for start, end in self.mention_words[~is_read[self.mention_sentence]].tolist():
            is_kept[start:end] = True
        n_before = np.concatenate([[0], is_kept.cumsum()])
        return replace(
            self,
            words=list(compress(self.words, is_kept.tolist())),
            word_places=self.word_places[is_kept],
            sentence_lengths=np.diff(n_before[self.sentence_starts]),
            mention_words=n_before[self.mention_words],
        )

    def pair_rows(self, pairs: np.ndarray) -> np.ndarray:
        """Return where each pair stands among the candidates, or -1."""
        if not len(self.pairs):
            return np.full(len(pairs), -1)
        candidates, wanted = self._pair_codes, pairs @ [len(self.entities), 1]
        rows = np.searchsorted(candidates, wanted).clip(max=len(candidates) - 1)
        return np.where(candidates[rows] == wanted, rows, -1)

    @cached_property
    def sentence_starts(self) -> np.ndarray:
        """The first word of each sentence, and then the number of words."""
        return np.concatenate([[0], self.sentence_lengths.cumsum()])

    @property
    def spaced_words(self) -> list[str]:
        """Each word, with a space after it unless the next one follows at once."""
        is_joined = [*(self.word_places[1:, 0] <= self.word_places[:-1, 1]).tolist(), False]
        return [word if own else f"{word} " for word, own in zip(self.words, is_joined)]  # noqa: B905

    @cached_property
    def _pair_codes(self) -> np.ndarray:
        return self.pairs @ [len(self.entities), 1]


def make_instance(
    content: Content,
    reader: DocReader,
    schema: Schema,
    max_sentences: int | None = None,
    doc: Doc | None = None,
) -> Instance:
    """Entities of types that the schema lacks are left out. With `max_sentences`, a text that is
    longer, or too large for a graph, is cut into passages."""
    text, type_of = content.plain.text, type_finder(reader, schema)
    entities = [e for e in content.entities(reader.grouping) if type_of(e.label) is not None]
    rows = sorted(
        (*content.plain_places[place], number)
        for number, entity in enumerate(entities)
        for place in entity.mentions
    )
    sentences = content.plain_sentences
    if max_sentences:
        sentences = without_run_ons(text, sentences, [row[:2] for row in rows])
    mentions = np.array(rows, dtype=np.int64).reshape(-1, 3)
    words, places = content.plain.words(mentions[:, :2].ravel().tolist() + sentences.starts)
    starts = places[:, 0]
    mention_sentence = np.searchsorted(sentences.starts, mentions[:, 0], side="right") - 1
    types = np.array([type_of(entity.label) for entity in entities], np.int64)
    passages = whole_or_passages(
        text, sentences.offsets, mention_sentence, len(entities), max_sentences
    )
    return Instance(
        doc=doc,
        entities=entities,
        sentences=content.in_original(sentences),
        words=words,
        word_places=content.plain.to_original(places),
        sentence_lengths=np.diff(starts.searchsorted([*sentences.starts, len(text)])),
        mention_words=starts.searchsorted(mentions[:, :2]),
        mention_sentence=mention_sentence,
        mention_entity=mentions[:, 2],
        entity_type=types,
        pairs=find_candidates(types, mentions[:, 2], mention_sentence, passages, schema.reach),
        passages=passages,
    )


def words_only(content: Content, max_sentences: int | None = None) -> Instance:
    """Return an instance without mentions, for the models that have to find them."""
    return make_instance(content, DocReader(), Schema(), max_sentences)


def type_finder(reader: DocReader, schema: Schema) -> Callable[[str], int | None]:
    """Return the function that gives an entity's label its number among the model's types."""
    return lambda label: schema.type_id(reader.entity_type(label))
