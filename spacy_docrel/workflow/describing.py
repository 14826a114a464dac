"""The workflow as plain values, as `schema.json` describes them."""

from collections.abc import Sequence
from itertools import groupby

from spacy.tokens import Doc

from ..errors import DocRelError
from ..formats.record import Record, from_doc
from .actions import ROLES, Action, find_actions
from .flow import Flow
from .materials import Json, list_materials
from .measures import SETTINGS, Owner, alternatives, parts, share_out
from .protocol import Phrase, Protocol
from .quantities import Quantity
from .steps import number_steps

_QUANTITY_FIELDS = ("value", "unit", "min", "max", "approximate")


def to_workflow(doc: Doc) -> Json:
    """Return the actions and the materials of a protocol that `wetlab` has read."""
    return workflow_of(from_doc(doc))


def workflow_of(record: Record) -> Json:
    if record.relations is None:
        raise DocRelError('This Doc has no relations. Run `spacy_docrel.load("wetlab")` on it.')
    actions = _Writer(Protocol(record)).actions()
    return {"id": record.id, "actions": actions, "materials": list_materials(actions)}


class _Writer:
    def __init__(self, protocol: Protocol) -> None:
        self._protocol, self._actions = protocol, find_actions(protocol)
        self._quantities: dict[Owner, list[Quantity]] = {}
        for _, own in groupby(self._actions, key=lambda action: action.sentence):
            self._quantities |= share_out(protocol, list(own))
        self._numbering = number_steps(protocol.content, [own.verb[0] for own in self._actions])
        self._flow = Flow(protocol, self._actions, self._numbering)

    def actions(self) -> list[Json]:
        return [self._action(position, action) for position, action in enumerate(self._actions)]

    def _action(self, position: int, action: Action) -> Json:
        protocol, links = self._protocol, self._flow.links[position]
        sentence, quantities = protocol.sentences.offsets[action.sentence], self._owned(action)
        settings = {kind: quantities.pop(kind, []) for kind in SETTINGS}
        return {
            "number": position + 1,
            "step": self._numbering.steps[position],
            "verb": protocol.quoted(action.verb),
            **protocol.located(action.verb),
            "sentence": protocol.quoted(sentence),
            **{f"sentence_{side}": own for side, own in protocol.located(sentence).items()},
            "negated": action.negated,
            "condition": "; ".join(map(protocol.quoted, action.conditions)) or None,
            "modifiers": self._modifiers(action.phrases),
            **{role: self._things(action, role) for role in ROLES.values()},
            "settings": settings | {"other": [own for rest in quantities.values() for own in rest]},
            "produces": [self._named(own) for own in self._flow.products(position)],
            "depends_on": [own + 1 for own in sorted(links.depends_on)],
            "repeats": [own + 1 for own in links.repeats],
            "concurrent_with": [own + 1 for own in links.concurrent_with],
            "refers_to_steps": links.refers_to_steps,
        }

    def _things(self, action: Action, role: str) -> list[Json]:
        protocol, every = self._protocol, [t for own in action.things.values() for t in own]
        others = {other for thing in every for other in alternatives(protocol, thing)}

        def described(thing: Phrase) -> Json:
            # What another sentence measures is that sentence's.
            quantities = self._owned(thing) if thing.sentence == action.sentence else {}
            amount, strength = (quantities.pop(kind, []) for kind in ("amount", "concentration"))
            maker = self._flow.maker(thing)
            return self._named(thing) | {
                "amount": amount[0] if amount else None,
                "concentration": strength[0] if strength else None,
                "measures": [*amount[1:], *strength[1:], *sum(quantities.values(), [])],
                "modifiers": self._modifiers([thing]),
                "from_action": None if maker is None else maker + 1,
            }

        return [
            described(thing)
            | {
                "contains": [described(own) for own in parts(protocol, thing) if own not in every],
                "alternatives": [*map(described, alternatives(protocol, thing))],
            }
            for thing in sorted(action.things.get(role, ()))
            if thing not in others
        ]

    def _named(self, thing: Phrase) -> Json:
        place = thing.start, thing.end
        named = {"text": self._protocol.quoted(place), "type": thing.label}
        return named | self._protocol.located(place)

    def _modifiers(self, phrases: Sequence[Phrase]) -> list[str]:
        found = {own for phrase in phrases for own in self._protocol.tails(phrase, "Mod-Link")}
        near = (own for own in sorted(found) if own.sentence == phrases[0].sentence)
        return [self._protocol.quoted(own[:2]) for own in near]

    def _owned(self, owner: Owner) -> dict[str, list[Json]]:
        by_kind: dict[str, list[Json]] = {}
        for quantity in self._quantities.get(owner, ()):
            by_kind.setdefault(quantity.kind, []).append(self._quantity(quantity))
        return by_kind

    def _quantity(self, quantity: Quantity) -> Json:
        place = quantity.start, quantity.end
        parts = {name: getattr(quantity, name) for name in _QUANTITY_FIELDS}
        return {"text": self._protocol.quoted(place), **parts, **self._protocol.located(place)}
