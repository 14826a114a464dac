"""Where a reader can look up a concept or a paper."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from ..document.identifiers import Concept

_NCBI = "https://www.ncbi.nlm.nih.gov"
# Patterns for a concept's type and code.
_VOCABULARIES = {
    r".*:([CD](?:\d{6}|\d{9}))": "https://meshb.nlm.nih.gov/record/ui?ui=",
    r"gene:(\d+)": f"{_NCBI}/gene/",
    r"species:(\d+)": f"{_NCBI}/Taxonomy/Browser/wwwtax.cgi?id=",
    r".*:(rs\d+)": f"{_NCBI}/snp/",
    r".*:(CVCL_\w{4})": "https://www.cellosaurus.org/",
    r".*:OMIM:(\d+)": "https://omim.org/entry/",
    r".*:(Q\d+)": "https://www.wikidata.org/wiki/",
}


def concept_url(concept: Concept) -> str | None:
    for pattern, address in _VOCABULARIES.items():
        if match := re.fullmatch(pattern, ":".join(concept), re.ASCII):
            return address + match[1]
    return None


def paper_url(doc_id: str, metadata: Mapping[str, str]) -> str | None:
    for name in (*(value for key, value in metadata.items() if key.lower() == "doi"), doc_id):
        if name.startswith("10.") and "/" in name:
            return f"https://doi.org/{quote(name)}"
    if re.fullmatch(r"PMC\d+", doc_id):
        return f"{_NCBI}/pmc/articles/{doc_id}/"
    return (
        f"https://pubmed.ncbi.nlm.nih.gov/{doc_id}/" if re.fullmatch(r"\d{6,8}", doc_id) else None
    )
