"""What the joint model learns from in each of its two stages."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spacy_docrel.formats.record import Record

from . import sentences
from .corpora import BENCHMARKS, CORPORA, SIDE_EFFECTS
from .examples import Example, example_of, usable
from .labels import CHEMICAL, DISEASE
from .renaming import joined, renamed
from .sentences import MentionFinder, draw_denials, naming
from .training import Recipe, Share

Records = Mapping[str, Sequence[Record]]

BROAD = Recipe(0.002, 3_500, 0.1, 0.03, hiding=0.1, adversarial=0, trains_lexicon=True)
FOCUSED = Recipe(0.001, 2_500, 0.2, 0.05, hiding=0.25, adversarial=0.01, trains_lexicon=False)
_N_DONORS, _N_BORROWING, _MAX_OPENING = 10, 4_000, 120
_BROAD_REPEATS = {"biored": 6, "cdr": 4, "bioid": 0.5, "pubtator3": 3, "chemdisgene": 2}


def broad(examples: Mapping[str, Sequence[Example]]) -> dict[str, list[Share]]:
    """The first stage reads every corpus, much of which is labelled by machine."""
    shares = [
        Share(own, _BROAD_REPEATS.get(name, 3), _conventions(name))
        for name, own in examples.items()
    ]
    return {"biomed": shares}


def focused(
    records: Records,
    examples: Mapping[str, Sequence[Example]],
    find: Mapping[str, MentionFinder],
    texts: Sequence[Path],
) -> dict[str, list[Share]]:
    """The second stage teaches each pipeline its own corpus, and to read single sentences."""
    single = _single_sentences(find["cdr"], texts)
    side_effects = {
        name: list(usable(map(_for_cdr, records[name]))) for name in ("pubtator3", "chemdisgene")
    }
    return {
        "biomed": [
            Share(examples["biored"], 6),
            Share(_with_found_mentions("biored", records, find["biomed"]), 2),
            Share(_excerpts(examples["biored"]), 0.5),
            *(Share(own.examples, own.repeats / 3) for own in single),
            *(
                Share(own, 0.1, _conventions(name))
                for name, own in examples.items()
                if name != "biored"
            ),
        ],
        "cdr": [
            Share(examples["cdr"], 7),
            Share(_with_found_mentions("cdr", records, find["cdr"]), 2),
            Share(side_effects["pubtator3"], 0.2, _conventions("pubtator3")),
            Share(side_effects["chemdisgene"], 0.4),
            Share(_excerpts(side_effects["pubtator3"]), 0.4),
            Share(_excerpts(examples["cdr"]), 0.5),
            *single,
        ],
    }


def _single_sentences(find: MentionFinder, texts: Sequence[Path]) -> list[Share]:
    kinds = sentences.with_effects(), sentences.without_effects(), sentences.denials(texts)
    stated, unstated, denied = (
        sentences.with_mentions([own for own in kind if not sentences.is_held_out(own.text)], find)
        for kind in kinds
    )
    # Few denials name a chemical, so one is borrowed from another sentence.
    openings = [own for own in naming(unstated, CHEMICAL) if len(own.text) <= _MAX_OPENING]
    drawn = draw_denials(naming(denied, DISEASE), _N_BORROWING)
    borrowing = [joined(random.choice(openings), own) for own in drawn]
    stated, unstated, denied = (
        naming(own, CHEMICAL, DISEASE) for own in (stated, unstated, denied)
    )
    originals = 3 * (stated + unstated) + draw_denials(denied, 4 * len(denied)) + borrowing
    copies = [renamed(sentence, random.sample(stated, _N_DONORS)) for sentence in originals]
    return [
        Share(list(usable(map(sentences.as_example, own))), 1)
        for own in (stated + unstated + denied, copies)
    ]


def _conventions(name: str) -> int:
    return 0 if name in BENCHMARKS else 1 + list(CORPORA).index(name)


def _for_cdr(record: Record) -> Example:
    mentions = [mention for mention in record.mentions if mention.label in (CHEMICAL, DISEASE)]
    return example_of(replace(record, mentions=mentions), (), SIDE_EFFECTS)


def _with_found_mentions(name: str, records: Records, find: MentionFinder) -> list[Example]:
    """From raw text, some mentions are wrong or missing, and not all of one entity are joined."""
    found = find([record.text for record in records[name]])
    pairs = zip(records[name], found, strict=True)
    return list(usable(example_of(r, (), CORPORA[name].questions, own) for r, own in pairs))


def _excerpts(examples: Sequence[Example]) -> list[Example]:
    return [part for example in examples for part in sentences.excerpts(example)]
