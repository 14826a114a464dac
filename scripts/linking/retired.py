"""Bringing the MeSH IDs of older corpora up to date.

When a supplementary concept becomes a descriptor, MeSH retires its ID: sevoflurane is C009250 in
CDR, and D000077149 today. The linker gives today's IDs, and MeSH's in place of OMIM's.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from spacy_docrel.linking.keys import CHEMICAL, DISEASE, name_key, name_words
from spacy_docrel.linking.lexicon import Origin

from .documents import Document
from .vocabularies import Vocabularies

_MAX_ABBREVIATION_LENGTH = 5


def successors(documents: Sequence[Document], vocabularies: Vocabularies) -> dict[str, str]:
    """Return for each retired ID the concept whose MeSH names its mentions have most often."""
    concepts = {
        (label, key): kb_id
        for label in (CHEMICAL, DISEASE)
        for key, kb_id, origin in vocabularies.names[label].votes
        if origin in (Origin.PREFERRED, Origin.SYNONYM)
    }
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for _, text, mentions in documents:
        for start, end, label, kb_id, _ in mentions:
            is_retired = kb_id.startswith(("MESH:", "OMIM:")) and kb_id not in vocabularies.mesh_ids
            if is_retired and end - start > _MAX_ABBREVIATION_LENGTH:
                key = name_key(name_words(text[start:end], label), label)
                if (label, key) in concepts:
                    votes[kb_id][concepts[label, key]] += 1
    return {kb_id: counts.most_common(1)[0][0] for kb_id, counts in votes.items()}


def with_current_ids(documents: Sequence[Document], vocabularies: Vocabularies) -> list[Document]:
    current = successors(documents, vocabularies)
    return [
        Document(source, text, [m._replace(kb_id=current.get(m.kb_id, m.kb_id)) for m in mentions])
        for source, text, mentions in documents
    ]
