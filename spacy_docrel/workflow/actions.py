"""The actions of a protocol, and what each is done to, where and with what."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ..document.annotation import Offsets
from ..document.protocols import ACTION, THINGS
from . import clauses
from .protocol import Phrase, Protocol
from .verbs import overlooked_verbs

# What the workflow calls each relation from an action to a thing.
ROLES = {"Acts-on": "acts_on", "Site": "site", "Using": "using"}

_GERUND = re.compile(r" (?:\w+ly |any |excessive |repeated )?(\w+ing)\b")
_CAUTION = re.compile(r"(?i)(?:take care|be careful|(?:be|make) sure)\b")
_BY = re.compile(r"\b(?<!not )(?:by|via) (?:\w+ly |gentle |brief )?$")
_ONLY_A_CUE = re.compile(r"(?i)avoid(?:ing)?|prevent(?:ing)?|do|do not|don't|never")


@dataclass(eq=False)
class Action:
    verb: Offsets
    # Usually one. "Avoid heating" and "mix by inverting" have two, and are one action each.
    phrases: list[Phrase]
    negated: bool = False
    conditions: list[Offsets] = field(default_factory=list)
    things: dict[str, list[Phrase]] = field(default_factory=lambda: defaultdict(list))

    @property
    def sentence(self) -> int:
        return self.phrases[0].sentence


def find_actions(protocol: Protocol) -> list[Action]:
    """Return them in order. What a condition mentions is not to be done, and is none."""
    verbs = [phrase for phrase in protocol.phrases if phrase.label == ACTION]
    verbs = [own for own in verbs if not _CAUTION.match(protocol.text, own.start)]
    verbs = sorted([*verbs, *overlooked_verbs(protocol)])
    return [
        action
        for sentence, own in groupby(verbs, key=lambda phrase: phrase.sentence)
        for action in _in_sentence(protocol, sentence, list(own))
    ]


def is_within(position: int, places: Sequence[Offsets]) -> bool:
    return any(start <= position < end for start, end in places)


def nearest_before(actions: Sequence[Action], position: int) -> Action:
    """Return the last action before this place, or else the first after it."""
    return next((own for own in reversed(actions) if own.verb[0] <= position), actions[0])


def _in_sentence(protocol: Protocol, sentence: int, verbs: list[Phrase]) -> list[Action]:
    start, end = protocol.sentences.offsets[sentence]
    text, conditions = protocol.text[start:end], protocol.conditions[sentence]
    # "If needed spin again" has no comma to end its condition.
    if all(is_within(verb.start, conditions) for verb in verbs) and conditions[0][0] == start:
        opening = protocol.text[start : verbs[-1].start].rstrip()
        is_whole = conditions[0][1] >= end - 1
        conditions = [(start, start + len(opening))] if is_whole else conditions
    actions = list(_merged(protocol, [v for v in verbs if not is_within(v.start, conditions)]))
    if not actions:
        return []
    denied = [(start + a, start + b) for a, b in clauses.denied_parts(text)]
    denied = [_cut_short(protocol, d, actions) for d in denied if not is_within(d[0], conditions)]
    for action in actions:
        action.negated = is_within(action.verb[1] - 1, denied)
        action.negated |= clauses.is_advised_against(text, action.verb[1] - start)
    forbidden = [own for own in denied if any(is_within(a.verb[1] - 1, [own]) for a in actions)]
    for action in actions:
        _take_things(protocol, action, [] if action.negated else forbidden)
    for condition in conditions:
        for action in _governed(protocol, condition, actions):
            action.conditions.append(condition)
    return actions


def _cut_short(protocol: Protocol, denial: Offsets, actions: Sequence[Action]) -> Offsets:
    """In "Do not vortex Add the beads", only the capital shows that a stop is missing."""
    verbs = [own.verb for own in actions if is_within(own.verb[1] - 1, [denial])]
    for before, verb in pairwise(verbs):
        is_listed = protocol.text.endswith((" or ", " nor "), 0, verb[0])
        if protocol.words(before).islower() and protocol.words(verb).istitle() and not is_listed:
            return denial[0], verb[0]
    return denial


def _governed(protocol: Protocol, condition: Offsets, actions: Sequence[Action]) -> list[Action]:
    """A condition that opens the sentence holds up to any "otherwise", which holds for the rest."""
    start, end = condition[0], protocol.sentences.offsets[actions[0].sentence][1]
    if start > actions[0].verb[0] and not clauses.OTHERWISE.match(protocol.text, start):
        return [nearest_before(actions, start)]
    turn = clauses.OTHERWISE.search(protocol.text, condition[1], end)
    return [own for own in actions if start <= own.verb[0] < (turn.start() if turn else end)]


def _merged(protocol: Protocol, verbs: list[Phrase]) -> Iterator[Action]:
    """The verb is what is forbidden, and not the word that forbids it."""
    waiting = verbs[::-1]
    while waiting:
        phrases = [phrase := waiting.pop()]
        words = protocol.words(phrase[:2])
        verb = phrase.end - len(clauses.without_denial(words)), phrase.end
        if _ONLY_A_CUE.fullmatch(words):
            if gerund := _GERUND.match(protocol.text, phrase.end):
                verb = gerund.span(1)
            if waiting and waiting[-1].start <= max(phrase.end + 1, verb[0]):
                phrases.append(waiting.pop())
                verb = phrases[-1][:2]
        action = Action(verb, phrases)
        while waiting and _BY.search(protocol.text, phrases[-1].end, waiting[-1].start):
            phrases.append(waiting.pop())
            action.things["using"].append(phrases[-1]._replace(label="Method"))
        yield action


def _take_things(protocol: Protocol, action: Action, forbidden: Sequence[Offsets]) -> None:
    cited = (own.place for own in protocol.references[action.sentence])
    no_things, taken = [action.verb, *forbidden, *cited], set()
    for label, role in ROLES.items():
        for thing in sorted({own for p in action.phrases for own in protocol.tails(p, label)}):
            overlaps = any(start < thing.end and thing.start < end for start, end in no_things)
            if thing.label in THINGS and not overlaps and thing not in taken:
                # In "stop it by adding acid", the acid is a means.
                is_means = (
                    thing not in protocol.tails(action.phrases[0], label) and action.things[role]
                )
                action.things["using" if is_means else role].append(thing)
                taken.add(thing)
