"""Edits that give each character one spelling, whatever keyboard or typesetter it came from."""

import re
import unicodedata
from collections.abc import Iterator

# The offsets of a stretch of text, and what takes its place.
Edit = tuple[int, int, str]

# Soft hyphens, zero-width characters, marks of direction and the byte-order mark.
INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

_INVISIBLE = re.compile(rf"\u00ad[^\S\n]*\n(?![^\S\n]*\n)[^\S\n]*|[{INVISIBLE}]+")
# A letter with its accents, or one character. Folding would glue "™" to its word, and would take
# from the Chinese marks that they end a sentence without a space.
_CHARACTER = re.compile(r"\w[\u0300-\u036f\u1160-\u11ff\u3099\u309a]+|[^\0-\x7f™！？]")
_PUNCTUATION = str.maketrans(
    {
        **dict.fromkeys("\u2010\u2012\u2013\u2014\u2015\u2043\u2212", "-"),
        **dict.fromkeys("\u2018\u2019\u201a\u02bc\u2032", "'"),
        **dict.fromkeys("\u201c\u201d\u201e", '"'),
    }
)
# The digits of "10⁶" and "1½" must not run together. In "37⁰C", the zero stands for degrees.
_AFTER_A_DIGIT = {
    **{own: "^" + unicodedata.normalize("NFKC", own) for own in "¹²³⁴⁵⁶⁷⁸⁹"},
    **{own: " " + unicodedata.normalize("NFKC", own) for own in "½⅓⅔¼¾"},
    **{"⁻": "^-", "⁰": "°"},
}
_UNUSUAL_SPACE = re.compile(r"\s(?:\s+|(?<! ))")
_LINE_END = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")


def without_invisibles(text: str) -> Iterator[Edit]:
    """A soft hyphen at the end of a line takes the line end with it."""
    return ((*match.span(), "") for match in _INVISIBLE.finditer(text))


def with_plain_characters(text: str) -> Iterator[Edit]:
    """Spell out ligatures, compose accents, and use ASCII's hyphen and quotation marks."""
    for match in _CHARACTER.finditer(text):
        plain = unicodedata.normalize("NFKC", match[0]).translate(_PUNCTUATION)
        if plain != match[0]:
            is_after_digit = text[match.start() - 1 : match.start()].isdecimal()
            yield *match.span(), _AFTER_A_DIGIT.get(match[0], plain) if is_after_digit else plain


def with_plain_spaces(text: str) -> Iterator[Edit]:
    """Make each run of white space one space, one line end, or one blank line."""
    for match in _UNUSUAL_SPACE.finditer(text):
        plain = "\n" * min(len(_LINE_END.findall(match[0])), 2) or " "
        if plain != match[0]:
            yield *match.span(), plain
