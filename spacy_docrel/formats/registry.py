"""The supported formats."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import DocRelError
from . import (
    bigbio,
    bioc_reader,
    bioc_writer,
    brat_reader,
    brat_writer,
    docbin,
    doccano,
    docred,
    drugprot,
    dygie,
    gda,
    inception,
    label_studio,
    prodigy,
    pubannotation,
    pubtator,
    spert,
    table_writers,
    ubiai,
    webanno,
)
from .files.opening import format_suffix
from .files.source import Source
from .literature import citations, europe_pmc, jats, pdf, pubmed, tables, text, word
from .record import Document
from .report import Report

READERS: dict[str, Callable[[Source], Iterator[Document]]] = {
    "pubtator": pubtator.read,
    "brat": brat_reader.read,
    "bioc": bioc_reader.read,
    "pubtator3": bioc_reader.read,
    "bigbio": bigbio.read,
    "doccano": doccano.read,
    "docred": docred.read,
    "drugprot": drugprot.read,
    "dygie": dygie.read,
    "gda": gda.read,
    "inception": inception.read,
    "label-studio": label_studio.read,
    "prodigy": prodigy.read,
    "pubannotation": pubannotation.read,
    "spacy": docbin.read,
    "spert": spert.read,
    "ubiai": ubiai.read,
    "webanno": webanno.read,
    "text": text.read,
    "jsonl": prodigy.read_texts,
    **dict.fromkeys(["csv", "tsv", "xlsx", "parquet"], tables.read),
    "pubmed": pubmed.read,
    "medline": citations.read_medline,
    "ris": citations.read_ris,
    "europepmc": europe_pmc.read,
    "jats": jats.read,
    "pdf": pdf.read,
    "docx": word.read,
}
# "spacy" takes Docs, and the others records.
WRITERS: dict[str, Callable[[Iterable[Any], Path, Report], None]] = {
    "pubtator": pubtator.write,
    "brat": brat_writer.write,
    "bioc": bioc_writer.write,
    "prodigy": prodigy.write,
    "label-studio": label_studio.write,
    "spacy": docbin.write,
    "tsv": partial(table_writers.write_separated, delimiter="\t"),
    "csv": partial(table_writers.write_separated, delimiter=","),
    "jsonl": table_writers.write_json_lines,
    "xlsx": table_writers.write_workbook,
    "parquet": table_writers.write_parquet,
}
_BY_SUFFIX = {
    **{
        f".{name}": name for name in ("tsv", "csv", "xlsx", "parquet", "jsonl", "pubtator", "spacy")
    },
    **dict.fromkeys([".xml", ".biocxml", ".biocjson"], "bioc"),
}


def output_format(path: Path) -> str:
    if not path.suffix:
        return "brat"
    suffix = format_suffix(path)
    if suffix == ".json" and "bioc" in path.name.lower():
        return "bioc"
    if suffix not in _BY_SUFFIX:
        raise DocRelError(
            f"{path}: cannot tell what to write from this name. End it in .tsv, .csv, .xlsx, "
            ".parquet, .jsonl, .pubtator, .xml or .spacy, name a folder for brat, or give the "
            f"format with --to: {', '.join(WRITERS)}."
        )
    return _BY_SUFFIX[suffix]


def choose[T](options: Mapping[str, T], name: str, verb: str) -> T:
    if name not in options:
        raise DocRelError(f"Cannot {verb} the format {name!r}. Choose from: {', '.join(options)}.")
    return options[name]
