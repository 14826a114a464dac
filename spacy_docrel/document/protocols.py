"""The labels of the wet-lab corpora, by which a protocol is known."""

ACTION = "Action"
THINGS = ("Reagent", "Location", "Device", "Seal", "Mention", "Method")
_OTHER_TYPES = (
    *("Modifier", "Amount", "Concentration", "Size", "pH", "Generic-Measure"),
    *("Temperature", "Time", "Speed", "Numerical", "Measure-Type"),
)
_TYPES = {ACTION, *THINGS, *_OTHER_TYPES}
_LABELS = {
    *("Acts-on", "Site", "Using", "Setting", "Count", "Product", "Creates", "Commands"),
    *("Measure", "Of-Type", "Measure-Type-Link", "Mod-Link", "Meronym", "Or"),
    *("Coreference-Link", "Enables", "Prevents", "Overlaps"),
}


def is_of_protocol(head_type: str, label: str, tail_type: str) -> bool:
    return label in _LABELS and head_type in _TYPES and tail_type in _TYPES
