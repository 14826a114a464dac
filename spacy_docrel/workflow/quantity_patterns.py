"""The ways in which protocols write a quantity."""

import re

from .numbers import NUMBER, SIGN
from .units import UNIT, Kind

# What is meant by these, as a value and the range around it.
_NAMED: dict[str, tuple[Kind, float, str, float, float]] = {
    r"(?i:over[ -]?night)|O ?/ ?N|o/n": ("time", 16, "h", 12, 18),
    r"(?i:(?:room|ambient)[ -]temp(?:erature)?)|(?<=at )R\.?T": ("temperature", 22, "°C", 20, 25),
    r"(?<=[Oo]n )(?:wet )?ice": ("temperature", 0, "°C", 0, 4),
}
TIMES = {"once": 1, "twice": 2, "thrice": 3}
_AT_MOST = (
    r"not? (?:more|longer|higher|greater) than|(?:less|lower|shorter) than|at most|up to|below|"
    r"(?:a )?max(?:imum|\.)?(?: of)?|under|within|not (?:to )?exceed(?:ing)?|[<≤]=?"
)
_AT_LEAST = (
    r"not? (?:less|fewer|shorter) than|(?:more|longer|higher|greater) than|at least|above|"
    r"(?:a )?minimum(?: of)?|[>≥]=?"
)
_ABOUT = r"about|approx(?:imately|\.)?|around|roughly|ca\.|[~≈∼]"
_BOUND = rf"(?i:(?P<most>{_AT_MOST})|(?P<least>{_AT_LEAST})|(?P<about>{_ABOUT})) ?"
_ADVERB = r"(?P<times>(?i:once(?! (?:the|all|it|you|they)\b)|twice|thrice))(?: or (?P<or>twice))?\b"
_HIGH = rf"(?: ?(?P<low_unit>{UNIT}))??(?: ?- ?| to | or |(?P<and> and ))(?P<high>-?{NUMBER})"
_SPREAD = rf" ?(?:±|\+/-) ?(?P<spread>{NUMBER})"
# The unit goes without saying in "1h30" and in "5 x 10^4 HeLa cells".
_IMPLIED = (
    r"(?P<minutes>(?<=\dh\d\d)\b)|"
    r"(?P<cells>(?= (?:(?!(?:of|to|in|or|and|the) )[\w+-]+ ){0,3}(?:cells|\w+(?:cytes|blasts))\b))"
)
QUANTITY = re.compile(
    rf"(?:(?<![\w.^])|(?<=\dh))(?<!\^-)(?:{_BOUND})?"
    rf"(?:{_ADVERB}|(?P<low>(?:{SIGN})?{NUMBER})(?:{_HIGH}|{_SPREAD})?"
    rf"(?:(?: (?:more|additional|extra|further))?(?: ?- ?| )?(?P<unit>{UNIT})|{_IMPLIED})"
    r"(?P<after> or (?:more|longer|less))?)"
)
PH = re.compile(r"\bpH ?(?:of |= ?)?(\d+(?:\.\d+)?)(?: ?(?:-|to) ?(\d+(?:\.\d+)?))?")
NAMED = {re.compile(rf"\b(?:{pattern})\b"): own for pattern, own in _NAMED.items()}
