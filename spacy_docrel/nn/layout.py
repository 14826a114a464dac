from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .segments import (
    expand_ranges,
    rank_in_segment,
    segment_max,
    segment_mean,
    segment_sum,
    starts_of,
)


class TaggedWords(NamedTuple):
    """A table with one row for the words that have the same embedding and the same tags."""

    source: Tensor  # (n_rows,) the embedding that each row starts from
    tags: Tensor  # (n_rows, width) the summed types of the mentions that have the word
    word_rows: Tensor  # (n_words,) each word's row


@dataclass
class Layout:
    """The structure of a batch. Words, sentences, mentions and entities are each
    numbered through the whole batch, in text order."""

    n_docs: int
    word_spelling: Tensor  # (n_words,) equal for words that are spelled alike
    sentence_doc: Tensor  # (n_sentences,)
    sentence_lengths: Tensor  # (n_sentences,) words
    mention_words: Tensor  # (n_mentions, 2) first word and one past the last
    mention_sentence: Tensor  # (n_mentions,)
    mention_entity: Tensor  # (n_mentions,)
    entity_doc: Tensor  # (n_entities,)
    entity_type: Tensor  # (n_entities,)
    pairs: Tensor  # (n_pairs, 2) head and tail entity

    @cached_property
    def sentence_starts(self) -> Tensor:
        return starts_of(self.sentence_lengths)

    @cached_property
    def sentences_before(self) -> Tensor:
        """For each sentence, how many of its document's come before it."""
        return rank_in_segment(self.sentence_doc)

    @cached_property
    def sentences_after(self) -> Tensor:
        return torch.bincount(self.sentence_doc)[self.sentence_doc] - 1 - self.sentences_before

    @cached_property
    def mention_doc(self) -> Tensor:
        return self.entity_doc[self.mention_entity]

    @cached_property
    def mention_type(self) -> Tensor:
        return self.entity_type[self.mention_entity]

    @cached_property
    def words_of_mentions(self) -> tuple[Tensor, Tensor]:
        """The mention and the word, for each word of each mention."""
        start, end = self.mention_words.unbind(1)
        return expand_ranges(start, end - start)

    def mention_means(self, words: Tensor) -> Tensor:
        """`(n_words, width)` to `(n_mentions, width)`."""
        mention, word = self.words_of_mentions
        return segment_mean(words.index_select(0, word), mention, len(self.mention_words))

    def tag_words(self, word_rows: Tensor, tags: nn.Embedding) -> TaggedWords:
        """`word_rows` gives each word a row of embeddings. Tell apart the words that have one row
        but different tags. `tags` has two rows for each type, the second for a mention's first
        word."""
        mention, word = self.words_of_mentions
        tag = 2 * self.mention_type[mention] + (word == self.mention_words[mention, 0])
        kind = word_rows * (tags.num_embeddings + 1) + segment_sum(tag + 1, word, len(word_rows))
        n_tags = torch.bincount(word, minlength=len(word_rows))
        # A word of several mentions gets a row of its own.
        kind = torch.where(n_tags > 1, -(n_tags > 1).cumsum(0), kind)
        kinds, row = kind.unique(return_inverse=True)
        example = segment_max(torch.arange(len(row), device=row.device), row, len(kinds))
        shown = example[row[word]] == word
        summed = segment_sum(tags(tag[shown]), row[word[shown]], len(kinds))
        return TaggedWords(word_rows[example], summed, row)

    def is_inside(self, word: Tensor, mention: Tensor) -> Tensor:
        start, end = self.mention_words[mention].unbind(1)
        return (start <= word) & (word < end)

    def words_of_sentences(self, sentences: Tensor) -> tuple[Tensor, Tensor]:
        """Return the position in `sentences` and the word, for each word of each of them."""
        return expand_ranges(self.sentence_starts[sentences], self.sentence_lengths[sentences])


class Scores(NamedTuple):
    logits: Tensor  # (n_pairs, n_labels)
    # (n_pairs, 2) the mentions of head and tail that weighed most; not found in training
    evidence: Tensor | None


class TooLargeError(ValueError):
    """A document is past a network's limit."""
