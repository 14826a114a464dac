"""The entity types and relation labels that the joint model is trained on."""

from collections.abc import Iterable
from itertools import product

from spacy_docrel.document.reader import DocReader
from spacy_docrel.features.schema import Schema

TYPES = CHEMICAL, DISEASE, GENE, VARIANT, SPECIES, CELL_LINE = (
    *("Chemical", "Disease", "Gene", "Variant", "Species", "CellLine"),
)
PIPELINE_TYPES = {"biomed": TYPES, "cdr": TYPES[:2]}
# The network has a score for each of BioRED's frequent labels, and one for CDR's.
BIORED_LABELS = ASSOCIATION, POSITIVE, NEGATIVE, BIND, COTREATMENT, COMPARISON = (
    *("Association", "Positive_Correlation", "Negative_Correlation"),
    *("Bind", "Cotreatment", "Comparison"),
)
CID = "CID"
LABELS = (*BIORED_LABELS, CID)

# The types that can be related, in the order in which they read as a sentence. For each, what
# PubTator3 calls BioRED's labels there. All may also be associated.
_CORRELATIONS = {POSITIVE: "positive_correlate", NEGATIVE: "negative_correlate"}
NAMES: dict[tuple[str, str], dict[str, str]] = {
    pair: {ASSOCIATION: "associate", **names}
    for pair, names in {
        (CHEMICAL, DISEASE): {POSITIVE: "cause", NEGATIVE: "treat"},
        (VARIANT, DISEASE): {POSITIVE: "cause", NEGATIVE: "prevent"},
        (GENE, DISEASE): {POSITIVE: "stimulate", NEGATIVE: "inhibit"},
        (CHEMICAL, VARIANT): {POSITIVE: "stimulate", NEGATIVE: "inhibit"},
        (CHEMICAL, GENE): _CORRELATIONS | {BIND: "interact"},
        (GENE, GENE): _CORRELATIONS | {BIND: "interact"},
        (CHEMICAL, CHEMICAL): _CORRELATIONS | {COTREATMENT: "cotreat", COMPARISON: "compare"},
        (VARIANT, VARIANT): {},
    }.items()
}

# No corpus but DrugProt gives relations a direction that the types do not.
READER = DocReader(symmetric=LABELS)
SCHEMA = Schema(
    LABELS,
    [name.casefold() for name in TYPES],
    [(head.casefold(), tail.casefold(), None, None) for head, tail in NAMES],
)

# A label for two types. A corpus says of only some of these whether they hold.
Question = tuple[str, str, str]


def questions(pairs: Iterable[tuple[str, str]], labels: Iterable[str]) -> frozenset[Question]:
    return frozenset((head, label, tail) for (head, tail), label in product(pairs, labels))
