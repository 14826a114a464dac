"""Relations described in words, as a user's `.yml` file has them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import product
from typing import Any, NamedTuple

from ..errors import DocRelError

# A predicted document carries its description under this name, to review and on to training.
DESCRIPTION = "description"
DEFAULT_MODEL = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"

_KEYS = ("relations", "entities", "model", "threshold", "max_distance")
_RELATION_KEYS = ("head", "tail", "means", "symmetric", "also")
_EXAMPLE = 'inhibits: {head: Chemical, tail: Gene, means: "{head} inhibits {tail}."}'


class Claim(NamedTuple):
    """One way to say that a label holds between two types."""

    head: str
    label: str
    tail: str
    means: str


@dataclass(frozen=True)
class Description:
    # By label: lists under `head`, `tail` and `means`, whether it is `symmetric`, and any other
    # pairs of types that it may `also` join.
    relations: Mapping[str, Mapping[str, Any]]
    entities: str | Mapping[str, Sequence[str]] | None = None  # a pipeline, or terms by type
    model: str = DEFAULT_MODEL
    threshold: float = 0.5
    max_distance: int = 1

    @classmethod
    def of(cls, fields: Any, place: object) -> "Description":
        """Check what a user wrote."""
        _check_keys(fields, _KEYS, ["relations"], place)
        if not (isinstance(fields["relations"], Mapping) and fields["relations"]):
            raise DocRelError(f"{place}: under `relations`, give each a line like\n  {_EXAMPLE}")
        relations = {
            _words(label, f"{place}, relations")[0]: _relation(own, f"{place}, relation {label}")
            for label, own in fields["relations"].items()
        }
        given: dict[str, Any] = {key: own for key, own in fields.items() if own is not None}
        given["relations"] = relations
        if not isinstance(entities := given.get("entities", ""), str):
            given["entities"] = _terms(entities, f"{place}, entities")
        description = cls(**given)
        description._check_settings(place)
        return description

    @classmethod
    def carried_by(cls, details: Iterable[Mapping[str, Any]]) -> "Description | None":
        """Return the description that some documents were predicted with, if there is just one."""
        carried = {own[DESCRIPTION] for own in details if DESCRIPTION in own}
        if len(carried) != 1:
            return None
        return cls.of(json.loads(carried.pop()), "The description in these documents")

    @property
    def labels(self) -> list[str]:
        return sorted(self.relations)

    @property
    def symmetric(self) -> list[str]:
        return [label for label in self.labels if self.relations[label]["symmetric"]]

    @property
    def claims(self) -> list[Claim]:
        return [
            Claim(head, label, tail, means)
            for label, own in sorted(self.relations.items())
            for (head, tail), means in product(_type_pairs(own), own["means"])
        ]

    def with_relations(self, seen: Iterable[tuple[str, str, str]]) -> "Description":
        """Make room for these heads, labels and tails. A new label is described by its name."""
        relations = {label: dict(own) for label, own in self.relations.items()}
        for head, label, tail in sorted(seen):
            means = f"{{head}} {re.sub('[_{}]', ' ', label)} {{tail}}."
            new = {"head": [head], "tail": [tail], "means": [means], "symmetric": False}
            own = relations.setdefault(label, new)
            known = {(a.casefold(), b.casefold()) for a, b in _type_pairs(own)}
            if (head.casefold(), tail.casefold()) not in known:
                own["also"] = [*own.get("also", ()), [head, tail]]
        return replace(self, relations=relations)

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    def _check_settings(self, place: object) -> None:
        if not isinstance(self.model, str):
            raise DocRelError(f"{place}: `model` is a name on the Hugging Face hub, or a folder.")
        if type(self.threshold) not in (int, float) or not 0 <= self.threshold <= 1:
            raise DocRelError(f"{place}: `threshold` is from 0 to 1, not {self.threshold!r}.")
        if type(self.max_distance) is not int or self.max_distance < 0:
            raise DocRelError(
                f"{place}: `max_distance` is a number of sentences, not {self.max_distance!r}."
            )


def _relation(fields: Any, place: str) -> dict[str, Any]:
    _check_keys(fields, _RELATION_KEYS, _RELATION_KEYS[:3], place)
    relation: dict[str, Any] = {k: _words(fields[k], f"{place}, {k}") for k in _RELATION_KEYS[:3]}
    for means in relation["means"]:
        if {*re.findall(r"{[^{}]*}", means)} != {"{head}", "{tail}"}:
            raise DocRelError(
                f"{place}: {means!r} needs {{head}} and {{tail}}, and nothing else in braces."
            )
    if not isinstance(symmetric := fields.get("symmetric", False), bool):
        raise DocRelError(f"{place}: `symmetric` is true or false, not {symmetric!r}.")
    if "also" in fields:
        relation["also"] = _other_pairs(fields["also"], f"{place}, also")
    return relation | {"symmetric": symmetric}


def _type_pairs(relation: Mapping[str, Any]) -> list[Sequence[str]]:
    return [*product(relation["head"], relation["tail"]), *relation.get("also", ())]


def _other_pairs(value: Any, place: str) -> list[list[str]]:
    if not (isinstance(value, list) and all(isinstance(p, list) and len(p) == 2 for p in value)):
        raise DocRelError(f"{place}: give a list of heads and tails, as in [[Gene, Chemical]].")
    return [[_words(name, place)[0] for name in pair] for pair in value]


def _terms(fields: Any, place: str) -> dict[str, list[str]]:
    if not isinstance(fields, Mapping):
        raise DocRelError(
            f"{place}: name a pipeline, or give terms by type, as in Drug: [aspirin]."
        )
    return {_words(name, place)[0]: _words(own, f"{place}, {name}") for name, own in fields.items()}


def _words(value: Any, place: str) -> list[str]:
    """Return a text or a list of texts as a list."""
    texts = value if isinstance(value, list) and value else [value]
    for text in texts:
        if type(text) not in (str, int) or not str(text).strip():
            raise DocRelError(f"{place}: expected a text, not {text!r:.60}. Put it in quotes.")
    return [*dict.fromkeys(str(text).strip() for text in texts)]


def _check_keys(fields: Any, known: Sequence[str], needed: Sequence[str], place: object) -> None:
    for problem in _key_problems(fields if isinstance(fields, Mapping) else {}, known, needed):
        raise DocRelError(f"{place}: {problem} A relation reads like\n  {_EXAMPLE}")


def _key_problems(fields: Mapping, known: Sequence[str], needed: Sequence[str]) -> Iterator[str]:
    for key in (key for key in fields if key not in known):
        close = get_close_matches(str(key).lower(), known, 1)
        yield f"there is no key {key!r}. Use {' or '.join(f'`{own}`' for own in close or known)}."
    yield from (f"`{key}` is missing." for key in needed if key not in fields)
