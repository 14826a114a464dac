"""What the models learn from in each stage of training, and how."""

import random
from collections.abc import Sequence

from . import sentences
from .corpora import BENCHMARKS, CORPORA
from .examples import Example
from .materials import Materials
from .sentence_teacher import Claim, claims
from .training import Recipe, Share

Shares = dict[str, list[Share]]  # by pipeline

BROAD = Recipe(0.002, 3_500, 0.1, 0.03, hiding=0.1, trains_lexicon=True)
FOCUSED = Recipe(0.001, 2_500, 0.2, 0.05, hiding=0.25, adversarial=0.01)
MARKED = Recipe(0.002, 3_500, 0.15, 0.05, hiding=0.25)
MARKED_CDR = Recipe(0.0007, 2_500, 0.25, 0.1, hiding=0.3, adversarial=0.01)
DISTILLING = Recipe(0.002, 5_000, 0.1, 0.04, hiding=0.15)
_MAX_CLAIM_WORDS = 36


def broad(data: Materials) -> Shares:
    """The deep teacher first reads every corpus, much of which is labelled by machine."""
    repeats = {"biored": 6, "cdr": 4, "bioid": 0.5, "chemdisgene": 2}
    return {"biomed": [_corpus(data, name, repeats.get(name, 3)) for name in CORPORA]}


def focused(data: Materials) -> Shares:
    """Then each of its pipelines learns its own corpus, and to read single sentences."""
    return {
        "biomed": [
            _corpus(data, "biored", 6),
            Share(data.with_found_mentions("biored", "biomed"), 2),
            _excerpts(data.examples["biored"], 0.5),
            *_single_sentences(data, 1 / 3),
            *(_corpus(data, name, 0.1) for name in CORPORA if name != "biored"),
        ],
        "cdr": [
            _corpus(data, "cdr", 7),
            Share(data.with_found_mentions("cdr", "cdr"), 2),
            *_side_effects(data, pubtator3=0.2, chemdisgene=0.4),
            _excerpts(data.side_effects["pubtator3"], 0.4),
            _excerpts(data.examples["cdr"], 0.5),
            *_single_sentences(data, 1),
        ],
    }


def marked(data: Materials) -> Shares:
    """The second teacher is given the mentions, and learns only relations."""
    repeats = {"biored": 6, "cdr": 4, "pubtator3": 3, "chemdisgene": 1.5, "drugprot": 2}
    return {"biomed": [_without_ner(_corpus(data, *own)) for own in repeats.items()]}


def marked_cdr(data: Materials) -> Shares:
    """On CDR it gains from a stage of its own. On BioRED it does not."""
    return {
        "cdr": [
            _without_ner(_corpus(data, "cdr", 5)),
            *_side_effects(data, pubtator3=0.05, chemdisgene=0.4),
            *_single_sentences(data, 0.15),
        ]
    }


def known_claims(data: Materials) -> list[Claim]:
    """The third teacher reads single sentences."""
    excerpts = _excerpts(data.side_effects["pubtator3"], 1).examples
    chosen = []
    for own, number in zip((*data.single_sentences, excerpts), (4_000, 5_000, 1_500), strict=True):
        short = [example for example in own if len(example.instance.words) <= _MAX_CLAIM_WORDS]
        every = list(claims(short, per_sentence=2))
        chosen += random.sample(every, min(round(data.share * number), len(every)))
    return chosen


def distilling(
    pipeline: str, data: Materials, abstracts: Sequence[Example], answered: Sequence[Example]
) -> Shares:
    """What ships learns from the corpora, and from the abstracts and the sentences that the
    teachers have labelled."""
    # Only one in nine of these sentences states a side effect.
    answered = [*answered, *(own for own in answered if (own.targets * own.is_known).max() > 0.2)]
    excerpts = _excerpts(data.side_effects["pubtator3"], 1)
    if pipeline == "cdr":
        return {
            "cdr": [
                Share(abstracts, 3.5),
                _corpus(data, "cdr", 16),
                *_side_effects(data, pubtator3=0.3, chemdisgene=1.5),
                *(excerpts, _excerpts(data.examples["cdr"], 1)),
                *(Share(answered, 4), *_single_sentences(data, 2)),
            ]
        }
    once = "pubtator3", "drugprot", "nlm-gene", "gnormplus", "ncbi-disease", "tmvar3"
    return {
        "biomed": [
            Share(abstracts, 2),
            *(_corpus(data, "biored", 8), _corpus(data, "chemdisgene", 0.3)),
            *(_corpus(data, name, 1) for name in once),
            *(excerpts, _excerpts(data.examples["biored"], 1)),
            *(Share(answered, 1.5), *_single_sentences(data, 1)),
        ]
    }


def _corpus(data: Materials, name: str, repeats: float) -> Share:
    return Share(data.examples[name], repeats, _conventions(name))


def _conventions(name: str) -> int:
    return 0 if name in BENCHMARKS else 1 + list(CORPORA).index(name)


def _side_effects(data: Materials, *, pubtator3: float, chemdisgene: float) -> list[Share]:
    """ChemDisGene was curated as CDR was, but on abstracts of any topic."""
    return [
        Share(data.side_effects["pubtator3"], pubtator3, _conventions("pubtator3")),
        Share(data.side_effects["chemdisgene"], chemdisgene),
    ]


def _single_sentences(data: Materials, repeats: float) -> list[Share]:
    return [Share(own, repeats) for own in data.single_sentences]


def _excerpts(examples: Sequence[Example], repeats: float) -> Share:
    return Share([part for example in examples for part in sentences.excerpts(example)], repeats)


def _without_ner(share: Share) -> Share:
    asking = (own for own in share.examples if len(own.targets))
    return share._replace(
        examples=[own._replace(marks_type=own.marks_type & False) for own in asking]
    )
