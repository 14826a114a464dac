"""A document as the arrays that the models read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from .annotation import Group, Mention
from .candidates import find_candidates
from .entities import Grouping, group_mentions
from .gold import Gold, Key
from .mentions import find_mentions
from .nn.graph import MAX_NODES
from .passages import Passage, find_passages
from .schema import Sample, Schema
from .sentences import Segmentation, Sentences, find_sentences, trim
from .words import find_words


@dataclass
class Instance:
    """Words, sentences, mentions and entities are numbered in text order."""

    doc: Doc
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


@dataclass(frozen=True)
class Reading:
    """How a component reads Docs: its settings for mentions, entities and sentences."""

    spans_key: str | None
    grouping: Grouping
    segmentation: Segmentation
    label_map: Mapping[str, str]
    symmetric: Collection[str]

    def entity_type(self, label: str) -> str:
        return self._types_by_label.get(label.casefold(), label).casefold()

    def mentions(self, doc: Doc) -> list[Mention]:
        return find_mentions(doc, self.spans_key)

    def gold(self, doc: Doc) -> Gold:
        return Gold(doc, grouping=self.grouping, spans_key=self.spans_key, symmetric=self.symmetric)

    def sentences(self, doc: Doc, groups: Sequence[Group]) -> Sentences:
        unbroken = (offsets for group in groups for offsets in group.mentions)
        return find_sentences(doc, self.segmentation, unbroken)

    def sample(self, doc: Doc) -> Sample:
        """Summarise an annotated Doc for learning the schema."""
        gold = self.gold(doc)
        sentences = self.sentences(doc, gold.groups)
        return Sample(
            [self.entity_type(group.label) for group in gold.groups],
            [[sentences.index(start) for start, _ in group.mentions] for group in gold.groups],
            related_entities(gold.groups, gold),
        )

    def instance(
        self,
        doc: Doc,
        schema: Schema,
        annotated: Doc | None = None,
        max_sentences: int | None = None,
    ) -> Instance:
        """Read the Doc, with the mentions of `annotated` if that is given. With `max_sentences`,
        a Doc that is longer, or too large for a graph, is cut into passages."""
        annotated = doc if annotated is None else annotated
        text = doc.text
        known = [
            mention
            for mention in self.mentions(annotated)
            if self.entity_type(mention.label) in schema.type_ids
            and not text[mention.start : mention.end].isspace()
        ]
        groups = group_mentions(text, known, self.grouping)
        sentences = self.sentences(doc if doc.has_annotation("SENT_START") else annotated, groups)
        rows = sorted(
            (*trim(text, start, end), entity)
            for entity, group in enumerate(groups)
            for start, end in group.mentions
        )
        mentions = np.array(rows, dtype=np.int64).reshape(-1, 3)
        sentence_starts = np.array([start for start, _ in sentences.offsets], dtype=np.int64)
        words = find_words(text, [*mentions[:, :2].ravel().tolist(), *sentence_starts.tolist()])
        mention_sentence = np.searchsorted(sentence_starts, mentions[:, 0], side="right") - 1
        types = np.array([schema.type_ids[self.entity_type(g.label)] for g in groups], np.int64)
        n_sentences = len(sentences.offsets)
        passages = [Passage(0, n_sentences)]
        if max_sentences and (
            n_sentences > max_sentences or n_sentences + len(mentions) + len(groups) > MAX_NODES
        ):
            passages = find_passages(text, sentences.offsets, mention_sentence, max_sentences)
        return Instance(
            doc=doc,
            groups=groups,
            sentences=sentences,
            words=[text[start:end] for start, end in words.tolist()],
            word_starts=words[:, 0],
            sentence_lengths=np.diff(
                np.searchsorted(words[:, 0], sentence_starts), append=len(words)
            ),
            mention_words=np.searchsorted(words[:, 0], mentions[:, :2]),
            mention_sentence=mention_sentence,
            mention_entity=mentions[:, 2],
            entity_type=types,
            pairs=find_candidates(types, mentions[:, 2], mention_sentence, passages, schema.reach),
            passages=passages,
        )

    @cached_property
    def _types_by_label(self) -> dict[str, str]:
        return {label.casefold(): name for label, name in self.label_map.items()}


def related_entities(groups: Sequence[Group], gold: Gold) -> list[tuple[int, str, int]]:
    """Return the gold relations as `(head, label, tail)`, with positions in `groups`."""
    positions: dict[Key, list[int]] = {}
    for position, group in enumerate(groups):
        positions.setdefault(gold.key(group), []).append(position)
    return [
        (head, label, tail)
        for head_key, label, tail_key in gold.directed_facts()
        for head in positions.get(head_key, ())
        for tail in positions.get(tail_key, ())
        if head != tail
    ]
