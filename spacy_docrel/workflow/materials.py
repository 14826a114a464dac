"""What a protocol uses up, in all."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..document.entities import normalise
from .actions import ROLES
from .units import factor_between

Json = dict[str, Any]

_IN_ALL = re.compile(r"(?i)\btotal\b|\bin all\b")


def list_materials(actions: Sequence[Json]) -> list[Json]:
    """Return the reagents that no action makes, in the order of their first use. Two strengths of
    one reagent are two materials."""
    materials: dict[tuple, Json] = {}
    for number, thing, times in _uses(actions):
        strength = thing["concentration"]
        key = normalise(thing["text"]), strength and (strength["value"], strength["unit"])
        new = {"name": thing["text"], "concentration": strength, "totals": [], "actions": []}
        material = materials.setdefault(key, new)
        material["actions"] += [number] * (number not in material["actions"])
        if thing["amount"] and thing["amount"]["value"] is not None:
            _add(material["totals"], thing["amount"], times)
    return list(materials.values())


def _uses(actions: Sequence[Json]) -> Iterator[tuple[int, Json, float]]:
    """A thing that two actions share is used once."""
    rounds = dict.fromkeys((action["number"] for action in actions), 1.0)
    for action in (
        action for action in reversed(actions) if not (action["negated"] or action["condition"])
    ):
        more = _count(action) - bool(_IN_ALL.search(action["sentence"]))
        for number in action["repeats"]:
            rounds[number] += more * rounds[action["number"]]
    seen = set()
    for action in (action for action in actions if not action["negated"]):
        for role in ROLES.values():
            for thing in action[role]:
                is_new = thing["from_action"] is None and thing["start"] not in seen
                seen.add(thing["start"])
                # "Wash twice with 1 ml" takes 2 ml, but "invert 1 ml of it twice" does not.
                times = rounds[action["number"]] * (1 if role == "acts_on" else _count(action))
                if is_new and thing["type"] == "Reagent":
                    yield action["number"], thing, times


def _count(action: Json) -> float:
    return next((own["value"] for own in action["settings"]["count"] if own["value"]), 1)


def _add(totals: list[Json], amount: Json, times: float) -> None:
    """A range counts by its upper end, so that there is enough. Masses and volumes stay apart."""
    value = times * (amount["max"] or amount["value"])
    for total in totals:
        if factor := factor_between(amount["unit"], total["unit"]):
            total["value"] = float(f"{total['value'] + factor * value:.10g}")
            return
    totals.append({"value": value, "unit": amount["unit"]})
