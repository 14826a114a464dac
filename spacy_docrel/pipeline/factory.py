"""The factory of `doc_relation`, with the defaults of its settings."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from .. import architectures  # noqa: F401 (fills spaCy's registry)
from ..document.entities import Grouping
from ..document.sentences import Segmentation
from ..evaluation.scorer import SCORER
from . import bundles
from .component import DocRelation
from .defaults import RELATION_MODELS
from .settings import Settings


@Language.factory(
    "doc_relation",
    assigns=["doc._.relations"],
    default_config={
        "pretrained": None,
        "threshold": None,
        "spans_key": None,
        "grouping": None,
        "segmentation": None,
        "label_map": {},
        "symmetric": [],
        "exclusive": False,
        "hypernym_penalty": None,
        "max_distance": None,
        "use_gold_ents": True,
        "soft_targets": False,
        "model": RELATION_MODELS["entity"],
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
    pretrained: str | None,
    threshold: float | None,
    spans_key: str | None,
    grouping: Grouping | None,
    segmentation: Segmentation | None,
    label_map: dict[str, str],
    symmetric: list[str],
    exclusive: bool,
    hypernym_penalty: float | None,
    max_distance: int | None,
    use_gold_ents: bool,
    soft_targets: bool,
    scorer: Callable[..., dict[str, Any]] | None,
) -> DocRelation:
    if pretrained is not None:
        bundles.check_name(pretrained)
    settings = Settings(
        pretrained,
        threshold,
        spans_key,
        grouping,
        segmentation,
        label_map,
        symmetric,
        exclusive,
        hypernym_penalty,
        max_distance,
        use_gold_ents,
        soft_targets,
    )
    return DocRelation(nlp, model, name, settings, scorer)
