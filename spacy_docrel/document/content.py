"""A document as every model, scorer and page sees it."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from .annotation import Entity, Mention, Offsets
from .entities import Grouping, full_names, group_mentions
from .recent import plain_text
from .sentences import Segmentation, Sentences, cut_at, line_starts, trim


class Content:
    """A text with its mentions. This is the one place that decides its sentences and entities.

    Offsets are into the user's text, except in what is called plain. `marked_starts` are the
    sentences that a Doc brings, which then take the place of the rule.
    """

    def __init__(
        self,
        text: str,
        mentions: Iterable[Mention] = (),
        segmentation: Segmentation = "sentences",
        marked_starts: Sequence[int] | None = None,
    ) -> None:
        self.text = text
        self.plain = plain_text(text, segmentation)
        self._segmentation = segmentation
        self._marked_starts = marked_starts
        trimmed = sorted({Mention(*trim(text, *m[:2]), *m[2:]) for m in mentions})
        places = self.plain.from_original([mention[:2] for mention in trimmed]).tolist()
        # Each mention's place in the plain text, by its place in the original.
        self.plain_places: dict[Offsets, Offsets] = {
            mention[:2]: trim(self.plain.text, *place)
            for mention, place in zip(trimmed, places, strict=True)
            if self.plain.text[slice(*place)].strip()
        }
        self.mentions = [mention for mention in trimmed if mention[:2] in self.plain_places]

    @cached_property
    def plain_mentions(self) -> list[Mention]:
        return [Mention(*self.plain_places[m[:2]], *m[2:]) for m in self.mentions]

    @cached_property
    def names(self) -> list[str]:
        """Each mention's normalised text, with abbreviations spelled out."""
        return full_names(self.plain.text, self.plain_mentions)

    @cached_property
    def plain_sentences(self) -> Sentences:
        """No sentence ends inside a mention."""
        text = self.plain.text
        starts: Iterable[int]
        if self._segmentation == "lines":
            starts = line_starts(text)
        elif self._marked_starts is not None and self._segmentation == "sentences":
            starts = self.plain.from_original(self._marked_starts).tolist()
        else:
            starts = self.plain.sentence_starts
        return cut_at(text, starts, self.plain_places.values())

    @cached_property
    def sentences(self) -> Sentences:
        return self.in_original(self.plain_sentences)

    def in_original(self, plain: Sentences) -> Sentences:
        offsets = self.plain.to_original(plain.offsets).tolist()
        return Sentences([(start, end) for start, end in offsets])

    def entities(self, grouping: Grouping) -> list[Entity]:
        """Return the entities in the order in which they first appear."""
        return group_mentions(self.mentions, self.names if grouping == "entity" else None)
