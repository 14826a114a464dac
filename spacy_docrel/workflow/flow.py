"""Which earlier actions each action depends on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from . import clauses
from .actions import ROLES, Action, nearest_before
from .protocol import Phrase, Protocol
from .steps import Numbering, Reference

_REPEATS = re.compile(r"(?i)(?:repeat|redo|go (?:back )?to|return to)")
_DEFINITE = re.compile(r"[Tt]he $")
_FROM = re.compile(r" \(?(?:\w+ed )?(?:from|of|in) (?:the )?")
_LOOKS_AHEAD = re.compile(
    r"(?i)\b(?:proceed|continue|skip|go on|see|for use in|needed (?:in|for))\b"
)


@dataclass
class Links:
    """The actions are given by their positions in the protocol."""

    depends_on: set[int] = field(default_factory=set)
    repeats: list[int] = field(default_factory=list)
    concurrent_with: list[int] = field(default_factory=list)
    refers_to_steps: list[int] = field(default_factory=list)


class Flow:
    """Goes through the actions in order. Nothing depends on what must not be done."""

    def __init__(self, protocol: Protocol, actions: Sequence[Action], numbering: Numbering) -> None:
        self._protocol, self._actions, self._numbering = protocol, actions, numbering
        self._doer: dict[Phrase, int] = {}
        self._makers: dict[Phrase, int] = {}
        # By name, what was prepared on the side and has not been used yet.
        self._prepared: dict[str, int] = {}
        self._last_user: dict[Phrase, int] = {}
        self._in_step: dict[int | None, list[int]] = defaultdict(list)
        # The last action that is done, other than one that runs on the side.
        self._previous: list[int] = []
        self.links: list[Links] = []
        for _, own in groupby(actions, key=lambda action: action.sentence):
            self._add_sentence(list(own))

    def maker(self, thing: Phrase) -> int | None:
        """Return the last earlier action that made this thing, or that prepared it on the side."""
        return self._makers.get(thing)

    def products(self, number: int) -> list[Phrase]:
        """The models pass a product on to the next action, even where the two run at once."""
        action = self._actions[number]
        named = sorted({own for p in action.phrases for own in self._protocol.tails(p, "Product")})
        if action.negated:
            return []
        if self.links[number].concurrent_with:
            return [own for own in named if self.maker(own) == number]
        users = ((own, self.links[self._last_user.get(own, number)]) for own in named)
        return [own for own, user in users if number not in user.concurrent_with]

    def _add_sentence(self, actions: list[Action]) -> None:
        protocol, first = self._protocol, len(self.links)
        start, end = protocol.sentences.offsets[sentence := actions[0].sentence]
        cited = [(nearest_before(actions, r.place[0]), r) for r in protocol.references[sentence]]
        beside = self._previous if clauses.runs_beside_the_last(protocol.text[start:end]) else []
        for number, action in enumerate(actions, start=first):
            links = Links(set(self._inputs(action)) - {*beside}, concurrent_with=beside)
            for reference in (reference for owner, reference in cited if owner is action):
                self._follow(reference, action, number, links)
            starts_afresh = self._has_new_object(action) or (beside and number == first)
            if not (links.depends_on or starts_afresh):
                links.depends_on = {number - 1} if beside else set(self._previous)
            elif not beside and self._are_all_aside(links.depends_on):
                links.depends_on.update(self._previous)
            self.links.append(links)
            self._remember(action, number, is_aside=bool(beside))

    def _are_all_aside(self, numbers: set[int]) -> bool:
        """What was done meanwhile joins the main work, and does not take its place."""
        return bool(numbers) and all(self.links[own].concurrent_with for own in numbers)

    def _has_new_object(self, action: Action) -> bool:
        """Otherwise it goes on with what is at hand: "mix", "spin the cells", "add water"."""
        protocol, objects = self._protocol, action.things.get("acts_on", ())
        is_added = protocol.words(action.verb).lower() == "add" and not action.things.get("site")
        is_known = any(_DEFINITE.search(protocol.text, own.start - 4, own.start) for own in objects)
        return bool(objects) and not (is_added or is_known)

    def _inputs(self, action: Action) -> Iterator[int]:
        protocol = self._protocol
        for phrase in action.phrases:
            for earlier in protocol.tails(phrase, *ROLES) + protocol.heads(phrase, "Enables"):
                yield from self._done(earlier)
        for thing in (thing for own in action.things.values() for thing in own):
            namesakes = [thing, *protocol.linked(thing, "Coreference-Link")]
            handled = [self._last_user.get(own) for own in namesakes if own.label != "Reagent"]
            for found in (self._find_maker(thing), *handled):
                if found is not None:
                    yield found
                    break

    def _find_maker(self, thing: Phrase) -> int | None:
        """The models take the last action for the maker even where it ran on the side."""
        makers = (n for own in self._protocol.heads(thing, "Product") for n in self._done(own))
        found = max((n for n in makers if not self.links[n].concurrent_with), default=None)
        if (found := self._prepared.pop(self._name(thing), found)) is not None:
            self._makers.setdefault(thing, found)
        return found

    def _name(self, thing: Phrase) -> str:
        return self._protocol.words(thing[:2]).casefold()

    def _done(self, phrase: Phrase) -> list[int]:
        """What follows a prohibition goes on from what came before it."""
        if (number := self._doer.get(phrase)) is None:
            return []
        return sorted(self.links[number].depends_on) if self._actions[number].negated else [number]

    def _follow(self, reference: Reference, action: Action, number: int, links: Links) -> None:
        links.refers_to_steps += reference.steps
        steps, lead = (
            self._numbering.steps,
            self._protocol.text[action.verb[0] : reference.place[0]],
        )
        if not reference.steps:
            is_this = self._protocol.words(reference.place).lower().startswith("this")
            meant = [steps[number]] if is_this and self._in_step[steps[number]] else []
            meant = meant or [
                steps[own] for own in self._previous if not is_this or _REPEATS.match(lead)
            ]
        else:
            meant = list(reference.steps) if self._numbering.is_the_authors else []
        cited = [self._in_step[step] for step in meant if self._in_step[step]]
        if _REPEATS.match(lead):
            links.repeats += [own for step in cited for own in step]
            links.depends_on.update(links.repeats)
        elif cited and not _LOOKS_AHEAD.search(lead):
            links.depends_on.update(step[-1] for step in cited)
            for thing in (thing for own in action.things.values() for thing in own):
                if _FROM.fullmatch(self._protocol.text, thing.end, reference.place[0]):
                    self._makers[thing] = cited[-1][-1]

    def _remember(self, action: Action, number: int, *, is_aside: bool) -> None:
        self._doer |= dict.fromkeys(action.phrases, number)
        steps = self._numbering.steps
        # Each part of a long protocol may count its steps from one.
        if number and steps[number] != steps[number - 1]:
            self._in_step[steps[number]] = []
        if not action.negated:
            self._in_step[steps[number]].append(number)
            self._last_user |= {thing: number for own in action.things.values() for thing in own}
            if is_aside:
                self._prepared |= {self._name(t): number for t in action.things.get("acts_on", ())}
            else:
                self._previous = [number]
