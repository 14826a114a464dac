"""What the wording of a sentence says of its actions: not to do them, or when."""

import re
from collections.abc import Iterator

from ..document.annotation import Offsets

_CUE = (
    r"\b(?:not|never|neither|nor|cannot|avoid(?:ing)?|prevent(?:ing)?|without|refrain from|"
    r"no need to|instead of|rather than|under no circumstances?|^no(?= \w+ing\b))\b|n't\b"
)
# These only look like prohibitions.
_IDIOM = r"forget|fail|hesitate|only|worry|(?:more|less|longer|later|shorter) than"
_DENIAL = re.compile(rf"(?i)(?:{_CUE})(?! (?:{_IDIOM})\b)")
_LEADING_CUE = re.compile(rf"(?i)(?:(?:do|does|must|should) ?)?(?:{_CUE}) +(?=\w)")
_COMMA_OF_NO_LIST = r",(?!(?: \w+,){0,3}(?: \w+)? n?or\b)"
_NEW_CLAUSE = (
    r"and|but|then|instead(?! of)|until|before|prior to|after|when|while|during|once|if|"
    r"because|since|as|so|(?<!not )by|to (?:allow|ensure|let)"
)
_END_OF_DENIAL = re.compile(rf"(?i)[;:()!]|\.(?: |$)| - |{_COMMA_OF_NO_LIST}|\b(?:{_NEW_CLAUSE})\b")
_LATE_DENIAL = re.compile(
    r"(?i)[^,;:.]{0,60}?\b(?:(?:should|must|is to) be avoided|is not (?:recommended|allowed))"
)
_CONJUNCTION = (
    r"(?<!as )(?<!check )(?<!see )if|unless|in case|when(?:ever)?|until|as soon as|provided that|"
    r"once(?= (?:the|all|it|you|they|\w+ed|cool|dry)\b)|(?:as|where)(?= (?:needed|necessary))|"
    r"^should(?= (?:the|any|it|you)\b)|^for(?= [^,]*(?:er than|[<>≤≥])[^,]*,)"
)
# A clause goes on through brackets, and through the stops of "1.5" and "E. coli".
_CLAUSE = r"(?:[^,;:().]|[.,](?=\S)|\([^()]*\)|(?<=\b\w)\.(?= [a-z]))*"
OTHERWISE = re.compile(r"(?:\bO|(?<=[;,] )o)therwise\b")
_ALONE = rf"\boptional(?:ly)?\b|(?-i:{OTHERWISE.pattern})"
_CONDITION = re.compile(rf"(?i)\b(?:only )?(?:{_CONJUNCTION})\b{_CLAUSE}|{_ALONE}")
_MAIN_CLAUSE = re.compile(r"(?i) (?:and )?then\b")
_AT_ONCE = re.compile(
    r"(?i)\b(?:meanwhile|in the meantime|at the same time|in parallel)\b|^(?:while|during)\b.*,"
)


def denied_parts(sentence: str) -> Iterator[Offsets]:
    """Yield each stretch from a word such as "never" to the end of its clause."""
    for cue in _DENIAL.finditer(sentence):
        end = _END_OF_DENIAL.search(sentence, cue.end())
        yield cue.start(), end.start() if end else len(sentence)


def is_advised_against(sentence: str, verb_end: int) -> bool:
    return _LATE_DENIAL.match(sentence, verb_end) is not None


def without_denial(verb: str) -> str:
    return verb[cue.end() :] if (cue := _LEADING_CUE.match(verb)) else verb


def conditions(sentence: str) -> Iterator[Offsets]:
    for match in _CONDITION.finditer(sentence):
        then = _MAIN_CLAUSE.search(sentence, *match.span())
        end = then.start() if then else match.end()
        yield match.start(), match.start() + len(sentence[match.start() : end].rstrip())


def runs_beside_the_last(sentence: str) -> bool:
    return _AT_ONCE.search(sentence) is not None
