"""The normal form of a variant's name, as tmVar writes it: "p|SUB|V|600|E" for "Val600Glu"."""

import re
from functools import lru_cache

_AMINO_ACID_NAMES = """
A ala alanine, R arg arginine, N asn asparagine, D asp aspartic aspartate, C cys cysteine,
Q gln glutamine, E glu glutamic glutamate, G gly glycine, H his histidine, I ile isoleucine,
L leu leucine, K lys lysine, M met methionine, F phe phenylalanine, P pro proline, S ser serine,
T thr threonine, W trp tryptophan, Y tyr tyrosine, V val valine, X ter stop termination
"""
_AMINO_ACIDS = {
    name: code for code, *names in map(str.split, _AMINO_ACID_NAMES.split(",")) for name in names
}
_SPELT_OUT = {
    **{"adenine": "A", "cytosine": "C", "guanine": "G", "thymine": "T", "thymidine": "T"},
    **{"single": "1", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6"},
    **{"seven": "7", "eight": "8", "nine": "9", "ten": "10"},
    **_AMINO_ACIDS,
}
_KINDS = {
    "INDEL": r"del\w*\W*ins|ins\w*\W*del|indel|del\w+ins|\bI/D\b",
    "FS": r"fs|frameshift",
    "DEL": r"del|Δ",
    "INS": r"ins(?!tead)",
    "DUP": r"dup|repeat",
}

_RS_NUMBER = re.compile(r"\brs ?#?(\d+)", re.I)
_LEVEL = re.compile(r"(?<![A-Za-z])([cgmnrp])(?:\. ?|(?=\d|[A-Z][a-z]{0,2}\d))")
_WORD = re.compile(r"[A-Z]?[a-z]+?(?=fs|del|dup|ins|[^a-z]|$)|(?<![A-Z])[A-Z]{3}(?=\d)")
_SIZE = re.compile(r"(\d+(?:\.\d+)?)[- ]?(kb|bp|N\b|base|nucleotide|nt\b|amino)", re.I)
_SITE = r"(?:IVS ?\d+|(?<![A-Za-z\d])[-+*] ?\d+|\d+)(?: ?[-+] ?\d+)?"
_POSITION = re.compile(rf"{_SITE}(?:_[A-Z]?{_SITE})?")
_RESIDUES = re.compile(r"(?<![A-Z])[A-Z]+(?![a-z])")
_ACRONYMS = re.compile("IVS|SNP|DNA|UTR|DEL|INS|DUP")
_CODON = re.compile(r" ?\((?:[ACGT]{3}|[A-Z])\)")
_NOISE = re.compile(r"(?:exon|intron)[- ]?\d+|[35]\W{1,2}UTR|(?<=[A-Z])to(?=[A-Z])")
_TAIL = re.compile(r"(?:del|ins|dup)(?:ta)? ?\(?(\d+)\)?$", re.I)


@lru_cache(maxsize=2**12)
def normal_form(name: str) -> str:
    """Return an rs number or a normal form, or "" if the name describes no variant."""
    if number := _RS_NUMBER.search(name):
        return f"rs{number[1]}"
    text, has_amino_acid = _in_codes(_LEVEL.sub("", name))
    kind = next((kind for kind, cue in _KINDS.items() if re.search(cue, text, re.I)), "SUB")
    length = ""
    # In "6-bp deletion" and "1494del6" the number is a length.
    if kind not in ("SUB", "FS") and (size := _SIZE.search(text) or _TAIL.search(text)):
        length = size[1] + ("K" if size[0].lower().endswith("kb") else "")
        text = text.replace(size[0], " ")
    residues = _RESIDUES.findall(_ACRONYMS.sub(" ", text))
    site = _POSITION.search(text)
    position = re.sub(r" |(?<=_)[A-Z]", "", site[0]) if site else ""
    is_protein = has_amino_acid or not set("".join(residues)) <= set("ACGT")
    level = stated[1] if (stated := _LEVEL.search(name)) else "p" if is_protein else "c"
    if kind == "SUB":
        return _substitution(text, level, position, residues)
    if kind == "FS":
        return _frameshift(text, position)
    # "100-105" is a range, but "100-5" lies in an intron.
    if (ends := re.fullmatch(r"(\d+)-(\d+)", position)) and float(ends[1]) < float(ends[2]):
        position = f"{ends[1]}_{ends[2]}"
    changed = residues[-1] if residues else length
    form = f"{level}|{kind}|{position}|{changed}" + ("|" if kind == "DUP" else "")
    return form if position or changed else ""


def without_level(form: str) -> str:
    """Drop the "c" or "p", which a name like "A53T" leaves open."""
    return form.partition("|")[2] or form


def _in_codes(name: str) -> tuple[str, bool]:
    """Return the name with one letter for each residue, and whether it named an amino acid."""
    text = _NOISE.sub(" ", re.sub(r"(?<=\d),(?=\d{3})", "", name))
    # The hyphen in "C-1228T" is a minus sign.
    text = re.sub(r"^([ACGT])(-\d+ ?[ACGT])$", r"\1 \2", text)
    has_amino_acid = any(word.lower() in _AMINO_ACIDS for word in _WORD.findall(text))
    text = _WORD.sub(lambda word: _SPELT_OUT.get(word[0].lower(), word[0]), text)
    text = re.sub(r"\*(?!\d)|(?<=fs)\*", "X", text)
    return _CODON.sub("", text) if has_amino_acid else text, has_amino_acid


def _frameshift(text: str, position: str) -> str:
    old, new, *_ = *_RESIDUES.findall(text.partition("fs")[0]), "", ""
    stop = re.search(r"fs\W*X?(\d+)", text)
    return f"p|FS|{old}|{position}|{new}|{stop[1] if stop else ''}" if position else ""


def _substitution(text: str, level: str, position: str, residues: list[str]) -> str:
    if level == "c" and position and "codon" in text:
        position = f"CODON{position}"
    if len(residues) == 1:
        is_allele = position and len(residues[0]) <= 2
        return f"{level}|Allele|{residues[0]}|{position}" if is_allele else ""
    if len(residues) < 2 or max(map(len, residues[:2])) > 3:
        return ""
    old, new = residues[:2]
    # "Serine for proline" names the new residue first.
    if re.search(rf"{old}\b.* (?:for|instead of) .*{new}", text):
        old, new = new, old
    return f"{level}|SUB|{old}|{position}|{new}"
