"""Which components of a pipeline find entities, and which link them."""

from spacy.language import Language

_LINKED = "token.ent_kb_id"


def entity_finders(nlp: Language) -> list[str]:
    """Return the names of the components that find or link entities."""
    return _assigning(nlp, {"doc.ents", "doc.spans", _LINKED})


def gives_ids(nlp: Language) -> bool:
    """Tell whether the entities that reach the relations can have knowledge-base IDs.

    scispaCy's linker does not count. Its IDs are UMLS's, where corpora have MeSH's or NCBI's.
    """
    return bool(_assigning(nlp, {_LINKED})) or not entity_finders(nlp)


def _assigning(nlp: Language, attributes: set[str]) -> list[str]:
    return [name for name in nlp.pipe_names if attributes & set(nlp.get_pipe_meta(name).assigns)]
