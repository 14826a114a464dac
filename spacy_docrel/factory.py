"""The factory of `doc_relation`, with its settings and their defaults."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from . import architectures, bundles  # noqa: F401 (the first fills spaCy's registry)
from .component import DocRelation
from .entities import Grouping
from .errors import DocRelError
from .pipelines import relation_component
from .reading import Reading
from .scorer import SCORER
from .sentences import Segmentation

_ALL_BUT_RELATIONS = ("tokenizer", "ner", "dictionary_linker")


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
        "max_distance": None,
        "use_gold_ents": True,
        "soft_targets": False,
        "model": {
            "@architectures": "spacy_docrel.SalientGraph.v1",
            "encoder": {"@architectures": "spacy_docrel.PretrainedBiLSTM.v1"},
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
    pretrained: str | None,
    threshold: float | None,
    spans_key: str | None,
    grouping: Grouping | None,
    segmentation: Segmentation | None,
    label_map: dict[str, str],
    symmetric: list[str],
    exclusive: bool,
    max_distance: int | None,
    use_gold_ents: bool,
    soft_targets: bool,
    scorer: Callable[..., dict[str, Any]] | None,
) -> DocRelation:
    if threshold is not None and not 0 <= threshold <= 1:
        raise DocRelError(f"`threshold` is a probability from 0 to 1, not {threshold}.")
    if max_distance is not None and max_distance < 0:
        raise DocRelError(f"`max_distance` is a number of sentences or null, not {max_distance}.")
    bundle = bundles.load(pretrained, exclude=_ALL_BUT_RELATIONS) if pretrained else None
    trained = bundle.get_pipe_config("doc_relation") if bundle else {}
    reading = Reading(
        spans_key,
        grouping or trained.get("grouping") or "entity",
        segmentation or trained.get("segmentation") or "sentences",
        label_map,
        frozenset(symmetric),
    )
    component = DocRelation(
        nlp.vocab,
        model,
        name,
        reading=reading,
        threshold=threshold,
        exclusive=exclusive,
        max_distance=trained.get("max_distance") if max_distance is None else max_distance,
        use_gold_ents=use_gold_ents,
        soft_targets=soft_targets,
        scorer=scorer,
    )
    if bundle:
        component.adopt(relation_component(bundle), dict(trained["model"]))
    return component
