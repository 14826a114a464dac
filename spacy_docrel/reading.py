"""From a document to an instance: its entities, sentences, words and candidate pairs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from .annotation import Group, Link, Mention
from .candidates import find_candidates
from .entities import Grouping, group_mentions
from .gold import Gold
from .instances import Instance
from .mentions import find_mentions
from .passages import whole_or_passages, without_run_ons
from .schema import Sample, Schema
from .sentences import Segmentation, Sentences, marked_starts, split_sentences, trim
from .storage import load_links
from .words import find_words


class Content(NamedTuple):
    """What there is to read. A text with its mentions will do, and needs no tokenizing."""

    text: str
    mentions: Sequence[Mention]  # sorted
    sentence_starts: Sequence[int] | None = None
    doc: Doc | None = None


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
        return self.gold_of(Content(doc.text, self.mentions(doc)), load_links(doc) or [])

    def gold_of(self, content: Content, links: Sequence[Link]) -> Gold:
        return Gold(
            content.text, content.mentions, links, grouping=self.grouping, symmetric=self.symmetric
        )

    def sentences(self, doc: Doc, groups: Sequence[Group]) -> Sentences:
        return self._split(Content(doc.text, (), marked_starts(doc)), groups)

    def sample(self, content: Content, links: Sequence[Link]) -> Sample:
        """Summarise an annotated document for learning the schema."""
        gold = self.gold_of(content, links)
        sentences = self._split(content, gold.groups)
        return Sample(
            [self.entity_type(group.label) for group in gold.groups],
            [[sentences.index(start) for start, _ in group.mentions] for group in gold.groups],
            gold.related(gold.groups),
        )

    def content(self, doc: Doc, annotated: Doc | None = None) -> Content:
        """Read the Doc, with the mentions of `annotated` if that is given."""
        if annotated is None:
            return Content(doc.text, self.mentions(doc), marked_starts(doc), doc)
        starts = marked_starts(doc) or marked_starts(annotated)
        return Content(doc.text, self.mentions(annotated), starts, doc)

    def instance(
        self, content: Content, schema: Schema, max_sentences: int | None = None
    ) -> Instance:
        """With `max_sentences`, a text that is longer, or too large for a graph, is cut into
        passages."""
        text = content.text
        labels = {mention.label for mention in content.mentions}
        type_ids = {label: schema.type_ids.get(self.entity_type(label)) for label in labels}
        known = [
            mention
            for mention in content.mentions
            if type_ids[mention.label] is not None
            and not text[mention.start : mention.end].isspace()
        ]
        groups = group_mentions(text, known, self.grouping)
        sentences = self._split(content, groups)
        rows = sorted(
            (*trim(text, start, end), entity)
            for entity, group in enumerate(groups)
            for start, end in group.mentions
        )
        if max_sentences:
            sentences = without_run_ons(text, sentences, [row[:2] for row in rows])
        mentions = np.array(rows, dtype=np.int64).reshape(-1, 3)
        words, word_starts = find_words(text, mentions[:, :2].ravel().tolist() + sentences.starts)
        mention_sentence = np.searchsorted(sentences.starts, mentions[:, 0], side="right") - 1
        types = np.array([type_ids[group.label] for group in groups], np.int64)
        passages = whole_or_passages(
            text, sentences.offsets, mention_sentence, len(groups), max_sentences
        )
        return Instance(
            doc=content.doc,
            groups=groups,
            sentences=sentences,
            words=words,
            word_starts=word_starts,
            sentence_lengths=np.diff(word_starts.searchsorted([*sentences.starts, len(text)])),
            mention_words=word_starts.searchsorted(mentions[:, :2]),
            mention_sentence=mention_sentence,
            mention_entity=mentions[:, 2],
            entity_type=types,
            pairs=find_candidates(types, mentions[:, 2], mention_sentence, passages, schema.reach),
            passages=passages,
        )

    def _split(self, content: Content, groups: Sequence[Group]) -> Sentences:
        unbroken = (offsets for group in groups for offsets in group.mentions)
        return split_sentences(content.text, self.segmentation, unbroken, content.sentence_starts)

    @cached_property
    def _types_by_label(self) -> dict[str, str]:
        return {label.casefold(): name for label, name in self.label_map.items()}
