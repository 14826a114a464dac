"""What an ID is, and when two IDs name the same thing.

An ID belongs to the vocabulary of its entity's type: gene 10116 is not species 10116. Its scope is
the whole world, unless whoever read it put `local:` before it. Then it is one document.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .annotation import Entity, Offsets

LOCAL = "local:"

_NO_ID = frozenset({"", "-", "-1", "NIL"})
# The names that PubTator3, BioRED, DrugProt and scispaCy have for the types with vocabularies.
_TYPE_NAMES = {
    "chemical": ("chemicalentity", "simple_chemical"),
    "disease": ("diseaseorphenotypicfeature",),
    "gene": ("geneorgeneproduct", "gene_or_gene_product", "ggp", "gene-y", "gene-n"),
    "variant": ("sequencevariant", "mutation", "dnamutation", "proteinmutation", "snp"),
    "species": ("organismtaxon", "organism", "taxon"),
    "cellline": ("cell_line",),
}
_STANDARD_TYPES = {name: own for own, names in _TYPE_NAMES.items() for name in (own, *names)}
_JOINED = re.compile(r"[^|]*\d(?:\|[^|]*\d)+")
_VARIANT_FIELD = re.compile(r"(?:^|;)(tmVar|HGVS|RS#|CorrespondingGene):([^;]+)")


class Concept(NamedTuple):
    """A knowledge-base ID in the form in which IDs are compared."""

    type: str
    code: str

    @classmethod
    def of(cls, label: str, kb_id: str) -> "Concept":
        return cls(standard_type(label), bare_id(kb_id))


def has_id(kb_id: str) -> bool:
    """Tell an ID of either scope from the ways in which files say that there is none."""
    return kb_id not in _NO_ID


def is_linked(kb_id: str) -> bool:
    """Tell whether this is a knowledge-base ID, which holds across documents."""
    return has_id(kb_id) and not kb_id.startswith(LOCAL)


def entity_with_id(kb_id: str, label: str, mentions: tuple[Offsets, ...]) -> Entity:
    return Entity(kb_id.removeprefix(LOCAL), label, mentions, is_linked(kb_id))


def written_id(entity: Entity) -> str:
    """Return the entity's ID with its scope, as files and Spans hold it."""
    return entity.id if entity.linked else LOCAL + entity.id


def joined_id(ids: Sequence[str]) -> str:
    """Return one string for the IDs of a composite mention, since `doc.ents` has room for one."""
    joined = "|".join(ids)
    return joined if composite_ids(joined) == list(ids) else ids[0]


def composite_ids(joined: str) -> list[str]:
    """Undo `joined_id`. The bars of a variant's normal form, as in `p|SUB|V|600|E`, join no IDs."""
    return joined.split("|") if _JOINED.fullmatch(joined) else [joined]


def standard_type(label: str) -> str:
    """Return one name for types such as `Gene` and `GeneOrGeneProduct`."""
    name = label.casefold()
    return _STANDARD_TYPES.get(name, name)


def have_different_vocabularies(first: Concept, second: Concept) -> bool:
    """Only the standard types are known to differ. `Drug` may be another name for `Chemical`."""
    return first.type != second.type and {first.type, second.type} <= _TYPE_NAMES.keys()


@lru_cache(maxsize=2**16)
def bare_id(kb_id: str) -> str:
    """Return one spelling for IDs such as `MESH:D1` and `D1`."""
    prefix, colon, code = kb_id.partition(":")
    if not colon:
        return kb_id
    if prefix.upper() == "MESH":
        return code
    if prefix == "CVCL":
        return f"CVCL_{code}"
    return _variant_code(dict(_VARIANT_FIELD.findall(kb_id))) or kb_id


def _variant_code(fields: dict[str, str]) -> str | None:
    """PubTator3 adds fields, such as `VariantGroup`, that differ from one article to the next."""
    if "RS#" in fields:
        return f"rs{fields['RS#']}"
    change, gene = fields.get("HGVS") or fields.get("tmVar"), fields.get("CorrespondingGene")
    return f"{change};CorrespondingGene:{gene}" if change and gene else change
