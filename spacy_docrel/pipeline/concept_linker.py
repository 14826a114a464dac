"""The `concept_linker` component: gives biomedical entities the IDs that PubTator3 would."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..architectures.pretrained import DATA
from ..document.annotation import Mention, Offsets
from ..document.content import Content
from ..document.identifiers import joined_id, standard_type
from ..document.mentions import mention_from_span
from ..document.recent import text_of
from ..linking import Linker

PACKAGED_LINKER = DATA / "linker.bin"
LINKER_FILE = "linker.bin"
_RENAMED_FILE = "renamed.json"


@Language.factory(
    "concept_linker",
    requires=["doc.ents"],
    assigns=["token.ent_kb_id"],
    default_config={"mesh_prefix": "MESH:"},
)
def make_concept_linker(nlp: Language, name: str, mesh_prefix: str) -> "ConceptLinker":
    return ConceptLinker(name, mesh_prefix)


class ConceptLinker(Pipe):
    """Ready to run after any NER. An ID that an entity already has is kept."""

    def __init__(self, name: str, mesh_prefix: str) -> None:
        self.name, self.mesh_prefix = name, mesh_prefix
        # For a pipeline that follows an older edition of a vocabulary: what it has for today's IDs.
        self.renamed: dict[str, str] = {}

    @cached_property
    def linker(self) -> Linker:
        """The package's, unless this component was saved with one of its own."""
        return packaged_linker()

    def __call__(self, doc: Doc) -> Doc:
        """Link the Doc's entities. A composite one gets its IDs joined by `|`."""
        content = Content(text_of(doc), map(mention_from_span, doc.ents))
        mentions = [m._replace(label=standard_type(m.label)) for m in content.plain_mentions]
        ids: dict[Offsets, list[str]] = defaultdict(list)
        for linked in self.linker.link(content.plain.text, mentions):
            ids[linked.start, linked.end] += [self._spelled(linked)] if linked.kb_id else []
        for mention in (mention for mention in content.mentions if not mention.kb_id):
            if own := ids[content.plain_places[mention[:2]]]:
                for token in doc.char_span(*mention[:2], alignment_mode="expand") or ():
                    token.ent_kb_id_ = joined_id(own)
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the component whole, with its vocabularies."""
        return srsly.msgpack_dumps([self.linker.to_bytes(), self.renamed])

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "ConceptLinker":
        """Load what `to_bytes` gave."""
        saved: Any = srsly.msgpack_loads(data)
        self.linker, self.renamed = Linker.from_bytes(saved[0]), saved[1]
        return self

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        """As `to_bytes`, into a folder."""
        Path(path).mkdir(exist_ok=True)
        Path(path, LINKER_FILE).write_bytes(self.linker.to_bytes())
        srsly.write_json(Path(path, _RENAMED_FILE), self.renamed)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> "ConceptLinker":
        """Load what `to_disk` wrote. In a bundle the linker's file is empty."""
        if saved := Path(path, LINKER_FILE).read_bytes():
            self.linker = Linker.from_bytes(saved)
        renamed: Any = srsly.read_json(Path(path, _RENAMED_FILE))
        self.renamed = renamed
        return self

    def _spelled(self, mention: Mention) -> str:
        return self.renamed.get(mention.kb_id, mention.kb_id).replace("MESH:", self.mesh_prefix)


@cache
def packaged_linker() -> Linker:
    return Linker.from_bytes(PACKAGED_LINKER.read_bytes())
