"""The verbs that the wording makes sure of, where the model has passed them over."""

import re
from collections.abc import Iterator

from ..document.protocols import ACTION
from .protocol import Phrase, Protocol

_PROHIBITION = (
    r"do not|don't|(?:care|careful|sure|important) not to|no need to|"
    r"(?:(?<![a-z] )|(?<=and )|(?<=but ))never"
)
_FORBIDDEN = (
    rf"(?:{_PROHIBITION}) (?:\w+ly )?(?!(?:be|have|need|forget|worry)\b)([a-z][a-z-]+)|"
    r"(?:refrain from|not by|^no) (\w+ing)\b|(?<![a-z] )(avoid)\b"
)
_REPEATED = r"(repeat)\b(?= (?:\w+ ){0,2}steps?\b)"
_LAB_VERBS = (
    "add|aspirate|centrifuge|dilute|discard|dissolve|elute|incubate|invert|mix|pipette|place|"
    "remove|resuspend|rinse|shake|spin|store|thaw|transfer|vortex|wash"
)
# "Wash 2:" is a heading.
_ORDERED = re.compile(rf"(?i)(?:^|[,;] |\b(?:and|then|nor) )({_LAB_VERBS})\b(?![ #\d]*:)")
_SURE = re.compile(rf"(?i)\b(?:{_FORBIDDEN}|{_REPEATED})")


def overlooked_verbs(protocol: Protocol) -> Iterator[Phrase]:
    """The corpora often leave a prohibition unmarked, and so does the model. A common verb that
    opens a clause counts unless the model took it for something else, as in "wash buffer"."""
    for sentence, (start, end) in enumerate(protocol.sentences.offsets):
        text = protocol.text[start:end]
        places = {
            match.span(match.lastindex or 0): pattern is _SURE
            for pattern in (_ORDERED, _SURE)
            for match in pattern.finditer(text)
        }
        for (first, last), is_sure in places.items():
            place = start + first, start + last
            labels = {own.label for own in protocol.around(place, sentence)}
            if not labels or (is_sure and ACTION not in labels):
                yield Phrase(*place, ACTION, sentence)
