"""The factory of `doc_relation`, with its settings and their defaults."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from . import architectures  # noqa: F401 (fills spaCy's registry)
from .component import DocRelation
from .entities import Grouping
from .errors import DocRelError
from .instances import Reading
from .scorer import SCORER
from .sentences import Segmentation


@Language.factory(
    "doc_relation",
    assigns=["doc._.relations"],
    default_config={
        "threshold": 0.5,
        "spans_key": None,
        "grouping": "entity",
        "segmentation": "sentences",
        "label_map": {},
        "symmetric": [],
        "max_distance": None,
        "use_gold_ents": True,
        "model": {
            "@architectures": "spacy_docrel.DocumentGraph.v1",
            "encoder": {"@architectures": "spacy_docrel.BiLSTM.v1"},
        },
        "scorer": {"@scorers": SCORER},
    },
    default_score_weights={
        "rel_f": 1.0,
        "rel_p": 0.0,
        "rel_r": 0.0,
        "rel_intra_f": 0.0,
        "rel_inter_f": 0.0,
        "rel_per_type": None,
    },
)
def make_doc_relation(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    spans_key: str | None,
    grouping: Grouping,
    segmentation: Segmentation,
    label_map: dict[str, str],
    symmetric: list[str],
    max_distance: int | None,
    use_gold_ents: bool,
    scorer: Callable[..., dict[str, Any]] | None,
) -> DocRelation:
    if not 0 <= threshold <= 1:
        raise DocRelError(f"`threshold` is a probability from 0 to 1, not {threshold}.")
    if max_distance is not None and max_distance < 0:
        raise DocRelError(f"`max_distance` is a number of sentences or null, not {max_distance}.")
    return DocRelation(
        nlp.vocab,
        model,
        name,
        reading=Reading(spans_key, grouping, segmentation, label_map, frozenset(symmetric)),
        threshold=threshold,
        max_distance=max_distance,
        use_gold_ents=use_gold_ents,
        scorer=scorer,
    )
