"""Giving each quantity of a sentence to the action or the thing that it belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..document.annotation import Offsets
from ..document.protocols import ACTION, THINGS
from .actions import Action, is_within, nearest_before
from .protocol import Phrase, Protocol
from .quantities import Quantity, find_quantities
from .units import Kind

SETTINGS: tuple[Kind, ...] = ("time", "temperature", "speed", "count")

# For a measure that has no number, such as "full speed".
_KINDS: dict[str, Kind] = {
    "Time": "time",
    "Temperature": "temperature",
    "Speed": "speed",
    "Amount": "amount",
    "Concentration": "concentration",
    "Size": "other",
    "Generic-Measure": "other",
    "pH": "other",
}
_MEASURES = r"(?:[\d.]+ ?\S{0,6} (?:of )?){0,2}"
_OR = re.compile(f" or {_MEASURES}")
_CONTAINING = re.compile(f",? (?:containing|supplemented with) {_MEASURES}")
_TOWARDS = re.compile(r" (?:on|onto|into|to) ")
_JOINT = re.compile(r"\)? ?(?:of )?(?:the )?(?:[\w-]+ ){0,2}")

Owner = Action | Phrase


def share_out(protocol: Protocol, actions: Sequence[Action]) -> dict[Owner, list[Quantity]]:
    """The actions are those of one sentence. The relations decide, and where they say nothing, the
    order of the words does. A measured thing that no action has goes to the nearest."""
    sentence = actions[0].sentence
    cited = [own.place for own in protocol.references[sentence]]
    elsewhere = protocol.conditions[sentence] + cited
    owned: dict[Owner, list[Quantity]] = defaultdict(list)
    for quantity in _quantities(protocol, sentence):
        if not is_within(quantity.start, elsewhere):
            for owner in _owners(protocol, actions, quantity):
                owned[owner].append(quantity)
    used = {thing for action in actions for own in action.things.values() for thing in own}
    used |= {other for thing in used for other in companions(protocol, thing)}
    for thing in sorted(own for own in owned if isinstance(own, Phrase) and own not in used):
        action = nearest_before(actions, thing.start)
        action.things[_role(protocol, action, thing)].append(thing)
    return owned


def companions(protocol: Protocol, thing: Phrase) -> list[Phrase]:
    """Return what a thing contains, and what may take its place."""
    return parts(protocol, thing) + alternatives(protocol, thing)


def parts(protocol: Protocol, thing: Phrase) -> list[Phrase]:
    """The corpus relates a part and its whole in either direction. The whole is named first."""
    found = protocol.linked(thing, "Meronym") + _next_after(_CONTAINING, protocol, thing)
    return sorted({p for p in found if p.label == "Reagent" and _follows(p, thing)})


def alternatives(protocol: Protocol, thing: Phrase) -> list[Phrase]:
    found = protocol.linked(thing, "Or") + _next_after(_OR, protocol, thing)
    return sorted({p for p in found if _follows(p, thing)})


def _next_after(joint: re.Pattern[str], protocol: Protocol, thing: Phrase) -> list[Phrase]:
    following = [p for p in protocol.in_sentence(thing.sentence) if _follows(p, thing)][:1]
    return [p for p in following if joint.fullmatch(protocol.text, thing.end, p.start)]


def _follows(other: Phrase, thing: Phrase) -> bool:
    return other.label in THINGS and other.sentence == thing.sentence and other.start > thing.start


def _quantities(protocol: Protocol, sentence: int) -> list[Quantity]:
    found = find_quantities(protocol.text, *protocol.sentences.offsets[sentence])
    for phrase in protocol.in_sentence(sentence):
        overlaps = any(own.start < phrase.end and phrase.start < own.end for own in found)
        if phrase.label in _KINDS and not overlaps:
            found.append(Quantity(phrase.start, phrase.end, _KINDS[phrase.label]))
    return sorted((_in_context(protocol, own, sentence) for own in found), key=lambda q: q.start)


def _in_context(protocol: Protocol, quantity: Quantity, sentence: int) -> Quantity:
    """The 15 ml of a tube are its size, and no amount. The "10X" of a buffer is no count."""
    labels = {own.label for own in protocol.around((quantity.start, quantity.end), sentence)}
    if quantity.kind == "count" and "Concentration" in labels:
        return replace(quantity, kind="concentration", unit="x")
    thing = _next_thing(protocol, quantity, sentence)
    is_vessel = thing is not None and thing.label in ("Location", "Device")
    if thing and is_vessel and quantity.kind == "amount":
        between = protocol.text[quantity.end : thing.start]
        return (
            quantity
            if re.search(r"\b(?:of|to|in|into|per)\b", between)
            else replace(quantity, kind="other")
        )
    return quantity


def _owners(protocol: Protocol, actions: Sequence[Action], quantity: Quantity) -> Sequence[Owner]:
    sentence = actions[0].sentence
    mentions = list(protocol.around((quantity.start, quantity.end), sentence))
    heads = [own for own in _measured(protocol, mentions) if own.sentence == sentence]
    doers = [action for head in heads for action in actions if _is_done_by(action, head)]
    # In "load 5 µl on the gel", the amount is not the gel's.
    is_moved = _TOWARDS.match(protocol.text, quantity.end)
    things = [h for h in heads if h.label in THINGS and not (is_moved and h.start > quantity.end)]
    following = _next_thing(protocol, quantity, sentence)
    if quantity.kind in SETTINGS:
        # "A 37 °C water bath" sets the action's temperature. An "overnight culture" sets no time.
        describes = following and following.start <= quantity.end + 1 and not doers
        if following and describes and following.label == "Reagent" and quantity.kind != "count":
            return [following]
        return doers[:1] or [nearest_before(actions, quantity.start)]
    things = things or [own for own in mentions if own.label in THINGS][:1]
    if following and not (things or is_moved):
        is_of = " of " in protocol.text[quantity.end : following.start]
        things = [following] if is_of or not doers else []
    return things or doers[:1] or [nearest_before(actions, quantity.start)]


def _measured(protocol: Protocol, mentions: Sequence[Phrase]) -> Iterator[Phrase]:
    for mention in mentions:
        for own in (mention, *protocol.linked(mention, "Or")):
            yield from protocol.heads(own, "Setting", "Count", "Measure")


def _is_done_by(action: Action, phrase: Phrase) -> bool:
    """The settings of "by centrifugation" are those of the action that uses it."""
    is_means = phrase.label not in (ACTION, "Reagent") and phrase in action.things.get("using", ())
    return phrase in action.phrases or (is_means and phrase.label == "Method")


def _next_thing(protocol: Protocol, quantity: Quantity, sentence: int) -> Phrase | None:
    for phrase in protocol.in_sentence(sentence):
        if phrase.label in THINGS and phrase.end > quantity.end:
            gap: Offsets = quantity.end, max(phrase.start, quantity.end)
            return phrase if _JOINT.fullmatch(protocol.words(gap)) else None
    return None


def _role(protocol: Protocol, action: Action, thing: Phrase) -> str:
    if thing.label == "Location":
        return "site"
    between = protocol.text[action.verb[1] : thing.start]
    return "using" if re.search(r"\b(?:with|using)\b", between) else "acts_on"
