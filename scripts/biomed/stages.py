"""What the models learn from in each stage of training, and how."""

from collections.abc import Sequence

from ..distilling.examples import Example, for_mentions, for_relations
from ..distilling.training import Recipe, Share, Shares
from . import sentences
from .corpora import CORPORA
from .materials import Materials

BROAD = Recipe(0.001, 8_000, 0.1, 0.0, hiding=0.05)
FOCUSED = Recipe(0.0005, 4_000, 0.1, 0.02, hiding=0.15)
GRAPH = Recipe(0.003, 12_000, 0.15, 0.05, hiding=0.25)
GRAPH_CDR = Recipe(0.001, 5_000, 0.25, 0.1, hiding=0.3, adversarial=0.01)
DISTILLING = Recipe(0.004, 40_000, 0.05, 0.03, hiding=0.08)
TUNING = Recipe(0.001, 3_000, 0.2, 0.08, hiding=0.25, adversarial=0.015)
SHRINKING = Recipe(0.003, 6_000, 0.0, 0.04, hiding=0.08)
READING = Recipe(0.001, 6_000, 0.0, 0.04, hiding=0.08)
REREADING = Recipe(0.0005, 3_000, 0.0, 0.0, hiding=0.0)


def broad(data: Materials) -> Shares:
    """The transformer first reads every corpus, much of which is labelled by machine."""
    mentions = {"biored": 4, "cdr": 1, "pubtator3": 0.8, "chemdisgene": 0.3, "drugprot": 0.4}
    relations = {"biored": 4, "cdr": 1, "pubtator3": 2, "chemdisgene": 1.5, "drugprot": 2}
    return {
        "biomed": [
            *(
                _mentions(data, name, mentions.get(name, 1.5))
                for name in CORPORA
                if name != "bioid"
            ),
            _mentions(data, "bioid", 0.3),
            *(_relations(data, *own) for own in relations.items()),
        ],
        "cdr": [
            *(_mentions(data, "cdr", 2), _relations(data, "cdr", 2)),
            *_side_effects(data, pubtator3=0.5, chemdisgene=1),
        ],
    }


def focused(data: Materials) -> Shares:
    """Then each of its pipelines learns its own corpus, and to read single sentences."""
    return {
        "biomed": [
            *(_mentions(data, "biored", 4), _relations(data, "biored", 7)),
            *(_relations(data, "pubtator3", 0.1), _relations(data, "drugprot", 0.1)),
            _excerpts(data.examples["biored"], 1),
            Share(data.single_sentences, 0.25),
        ],
        "cdr": [
            *(_mentions(data, "cdr", 2), _relations(data, "cdr", 5)),
            *_side_effects(data, pubtator3=0.05, chemdisgene=0.6),
            _excerpts(data.side_effects["pubtator3"], 0.3),
            _excerpts(data.examples["cdr"], 0.5),
            Share(data.single_sentences, 0.6),
        ],
    }


def graph(data: Materials) -> Shares:
    """The second teacher learns only relations."""
    repeats = {"biored": 6, "cdr": 4, "pubtator3": 3, "chemdisgene": 1.5, "drugprot": 2}
    return {"biomed": [_relations(data, *own) for own in repeats.items()]}


def graph_cdr(data: Materials) -> Shares:
    """On CDR it gains from a stage of its own. On BioRED it does not."""
    others = _side_effects(data, pubtator3=0.05, chemdisgene=0.4)
    return {"cdr": [_relations(data, "cdr", 5), *others]}


def distilling(
    pipeline: str, data: Materials, abstracts: Sequence[Example], answered: Sequence[Example]
) -> Shares:
    """What ships learns from the abstracts and the sentences that the teachers have labelled,
    and from its own corpus."""
    if pipeline == "cdr":
        return {
            "cdr": [
                *(*_by_pairs(abstracts, with_pairs=5, without=1), Share(answered, 3)),
                Share(data.cdr_without_dev, 20),
                Share(data.side_effects["chemdisgene"], 2),
                Share(data.single_sentences, 2),
            ]
        }
    return {
        "biomed": [
            *(*_by_pairs(abstracts, with_pairs=4, without=1), Share(answered, 2)),
            Share(data.examples["biored"], 20),
            Share(data.single_sentences, 1),
        ]
    }


def tuning(data: Materials) -> Shares:
    """On a CPU, `biomed` becomes a teacher of side effects."""
    own = [_relations(data, "cdr", 4), *_side_effects(data, chemdisgene=0.7)]
    return {"cdr": [*own, Share(data.single_sentences, 0.5)]}


def shrinking(data: Materials, abstracts: Sequence[Example], answered: Sequence[Example]) -> Shares:
    """As `distilling`, but only as much as one core gets through in 80 minutes."""
    return {
        "cdr": [
            *_by_pairs(abstracts, with_pairs=4.5, without=1.1),
            *(Share(answered, 2.3), Share(data.single_sentences, 1.1)),
            *(Share(data.cdr_without_dev, 14), *_side_effects(data, chemdisgene=1.7)),
        ]
    }


def reading(data: Materials, abstracts: Sequence[Example], answered: Sequence[Example]) -> Shares:
    """A narrow model then takes many a denial for a side effect, so it ends mostly on sentences."""
    return {
        "cdr": [
            *_by_pairs(abstracts, with_pairs=0.35, without=0.05),
            *(Share(answered, 1.2), Share(data.single_sentences, 2)),
            *(Share(data.cdr_without_dev, 2), *_side_effects(data, chemdisgene=0.2)),
        ]
    }


def rereading(
    biored: Sequence[Example],
    abstracts: Sequence[Example],
    single: Sequence[Example],
    reports: Sequence[Example],
    denied: Sequence[Example],
) -> Shares:
    """`biomed` ends on its own answers, of which those that the text denies are taken back."""
    own = [Share(abstracts, 0.4), Share(single, 0.4), Share(reports, 1.3), Share(denied, 4)]
    return {"biomed": [*own, Share(for_relations(biored), 0.5)]}


def _by_pairs(examples: Sequence[Example], *, with_pairs: float, without: float) -> list[Share]:
    return [
        Share([own for own in examples if len(own.targets)], with_pairs),
        Share([own for own in examples if not len(own.targets)], without),
    ]


def _mentions(data: Materials, name: str, repeats: float) -> Share:
    return Share(for_mentions(data.examples[name]), repeats)


def _relations(data: Materials, name: str, repeats: float) -> Share:
    return Share(for_relations(data.examples[name]), repeats)


def _side_effects(data: Materials, **repeats: float) -> list[Share]:
    return [Share(data.side_effects[name], own) for name, own in repeats.items()]


def _excerpts(examples: Sequence[Example], repeats: float) -> Share:
    return Share([part for example in examples for part in sentences.excerpts(example)], repeats)
