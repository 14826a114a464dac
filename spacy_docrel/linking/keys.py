"""The words and keys of names, which ignore case, accents, plurals and British spelling."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b

TYPES = CHEMICAL, DISEASE, GENE, VARIANT, SPECIES, CELL_LINE = (
    "Chemical",
    "Disease",
    "Gene",
    "Variant",
    "Species",
    "CellLine",
)

Words = tuple[str, ...]

_GREEK = {
    code: f" {unicodedata.name(chr(code)).split()[-1].lower().replace('lamda', 'lambda')} "
    for code in range(ord("α"), ord("ω") + 1)
}
_WORD = re.compile(r"[^\W\d_]+|\d+")
# The plural of an abbreviation, a possessive, and the comma in a long number.
_IGNORED = re.compile(r"(?<=[A-Z]{2})s\b|['’][sS]\b|(?<=\d),(?=\d{3})")
# "Pb" is lead, but "PB" is an abbreviation.
_ELEMENT = re.compile(r"[A-Z][a-z]")
# The species or the phosphate in "hTERT" and "pSTAT3".
_GENE_PREFIX = re.compile(r"^(?:[hmrp]|rh)(?=[A-Z]\w\w)")
# "hsa-miR-21-5p" is a product of the gene MIR21.
_MICRO_RNA = re.compile(
    r"(?:(?:hsa|mmu|rno)-)?mi(?:cro-?rna|rna|r)[- ]?(\d+[a-z]?)(?:-[35]p)?", re.I
)
_ENDING = re.compile(r"(?:(?<![sui])s|es|e)$")
_SILENT_E = re.compile(r"e(?=s?$)")
_BRITISH = re.compile(r"[ao](?=e)|(?<=\wo)u(?=r)")
_GREEK_NAME = re.compile("(alpha|beta|gamma|delta|epsilon|kappa|zeta|theta)")
_FUNCTION_WORDS = frozenset({"of", "the", "in", "and", "to", "with"})
_NUMERALS = {
    numeral: str(number)
    for number, numeral in enumerate(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"], 1)
}


def name_words(name: str, label: str) -> Words:
    """Return the stems of a name's words. Letters and digits are separate words.

    A chemical keeps its plural, since "amphetamines" is a class and "amphetamine" a member.
    """
    if label == CHEMICAL and _ELEMENT.fullmatch(name):
        return (name,)
    if label == GENE:
        name = _MICRO_RNA.sub(r"mir \1", _GENE_PREFIX.sub(r"\g<0> ", name))
    name = _IGNORED.sub("", name).casefold()
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name).casefold().translate(_GREEK)
        name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if label == CELL_LINE:
        return tuple(_WORD.findall(name))
    if label == GENE:
        # TNFalpha is also written TNF-a.
        name = _GREEK_NAME.sub(lambda match: f" {match[0][0]} ", name)
    words = _WORD.findall(name)
    content = [word for word in words if word not in _FUNCTION_WORDS] or words
    return tuple([_stem(word, label == CHEMICAL) for word in content])


def name_key(words: Words, label: str) -> int:
    """Return the hash under which a name is stored.

    Word order is free in a disease's name. In other names it matters, but spaces do not.
    """
    key = " ".join(sorted(words)) if label == DISEASE else "".join(map(_delimited, words))
    if label == CELL_LINE:
        key = "".join(words)
    return int.from_bytes(blake2b(key.encode(), digest_size=5).digest(), "little")


def _delimited(word: str) -> str:
    """Keep "1,2" apart from "12"."""
    return f"{word}." if word.isdigit() else word


@lru_cache(maxsize=2**16)
def _stem(word: str, keep_plural: bool) -> str:
    # A short word may be a symbol, in which every letter counts.
    if len(word) < 5:
        return _NUMERALS.get(word, word)
    word = _BRITISH.sub("", (_SILENT_E if keep_plural else _ENDING).sub("", word))
    return word.replace("ph", "f").replace("y", "i")
