"""Scoring PubTator3's labels against BioRED's, which are coarser and have no direction."""

from collections.abc import Sequence

from ..document.annotation import Relation
from ..document.gold import Gold

_FINER_LABELS = {
    "Positive_Correlation": ("cause", "stimulate", "positive_correlate"),
    "Negative_Correlation": ("treat", "prevent", "inhibit", "negative_correlate"),
    "Association": ("associate",),
    "Bind": ("interact",),
    "Cotreatment": ("cotreat",),
    "Comparison": ("compare",),
    "Drug_Interaction": ("drug_interact",),
    "Conversion": ("convert",),
}
_COARSER_LABELS = {fine: label for label, own in _FINER_LABELS.items() for fine in own}


def in_biored_terms(
    golds: Sequence[Gold], predicted: Sequence[Sequence[Relation]]
) -> tuple[Sequence[Gold], Sequence[Sequence[Relation]]]:
    """Rename the predicted labels if they are PubTator3's and the gold ones are BioRED's."""
    gold_labels = {relation.label for gold in golds for relation in gold.relations}
    labels = {relation.label for own in predicted for relation in own}
    if not (labels and labels <= _COARSER_LABELS.keys() and gold_labels <= _FINER_LABELS.keys()):
        return golds, predicted
    return (
        [
            Gold(own.content, own.relations, own.grouping, _FINER_LABELS.keys(), own.coverage)
            for own in golds
        ],
        [[r._replace(label=_COARSER_LABELS[r.label]) for r in own] for own in predicted],
    )
