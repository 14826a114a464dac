"""How a component reads Docs: its settings for mentions, entities and sentences."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from spacy.tokens import Doc

from .content import Content
from .entities import Grouping
from .gold import Gold
from .mentions import find_mentions
from .recent import text_of
from .sentences import Segmentation
from .storage import load_coverage, load_relations


@dataclass(frozen=True)
class DocReader:
    spans_key: str | None = None
    grouping: Grouping = "entity"
    segmentation: Segmentation = "sentences"
    label_map: Mapping[str, str] = field(default_factory=dict)
    symmetric: Collection[str] = ()

    def entity_type(self, label: str) -> str:
        """Return the name that a model has for an entity's label."""
        return self._types_by_label.get(label.casefold(), label).casefold()

    def content(self, doc: Doc, annotated: Doc | None = None) -> Content:
        """Read the Doc, with the mentions of `annotated` if that is given."""
        annotated = doc if annotated is None else annotated
        mentions = find_mentions(annotated, self.spans_key)
        starts = marked_starts(doc) or marked_starts(annotated)
        return Content(text_of(doc), mentions, self.segmentation, starts)

    def gold(self, doc: Doc) -> Gold:
        """Read the Doc's relations as the truth about its entities."""
        relations, coverage = load_relations(doc) or [], load_coverage(doc)
        return Gold(self.content(doc), relations, self.grouping, self.symmetric, coverage)

    @cached_property
    def _types_by_label(self) -> dict[str, str]:
        return {label.casefold(): name for label, name in self.label_map.items()}


def marked_starts(doc: Doc) -> list[int] | None:
    """Return where the Doc's own sentences start, if it has any."""
    return [s.start_char for s in doc.sents] if doc.has_annotation("SENT_START") else None
