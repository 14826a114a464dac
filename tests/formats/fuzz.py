"""Fuzz the readers, with atheris: `python -m tests.formats.fuzz FOLDER -max_total_time=3600`.

A file is refused with a DocRelError, or it gives documents that every writer takes and whose
output reads again. FOLDER keeps the inputs that reached new code.
"""

import json
import random
import sys
import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

import atheris
import spacy

with atheris.instrument_imports(include=["spacy_docrel"]):
    from spacy_docrel import DocRelError
    from spacy_docrel.formats.files.source import ReadOptions
    from spacy_docrel.formats.inputs import read_documents
    from spacy_docrel.formats.outputs import Output
    from spacy_docrel.formats.record import as_docs
    from spacy_docrel.formats.registry import WRITERS
    from spacy_docrel.formats.report import Report
    from spacy_docrel.graph.merging import graph_rows
    from spacy_docrel.view.page import render

from . import test_literature, test_standoff, test_tables

TESTS = Path(__file__).parent.parent
# An input's first byte says which file it is. The second says what to write.
NAMES = [
    *("a.pubtator", "a.ann", "a.xml", "a.json", "a.jsonl", "a.nxml", "anns.txt", "labels.csv"),
    *("a.csv", "a.tsv", "a.nbib", "a.ris", "a.txt"),
]
BESIDE = {
    "a.ann": {"a.txt": "Add 5 µl of water.\r\nMix it 😀 well."},
    "anns.txt": {"abstracts.txt": "1\nA gene.\nA pain.\n"},
    "labels.csv": {"abstracts.txt": "1\nA gene.\nA pain.\n", "anns.txt": "1\t2\t6\tgene\tG\t7\n"},
}
ODD_VALUES = [None, True, -1, 0, 3, 1.5, 10**30, "", " ", "\n", "\ud800", "a|b", "-", [], {}, [[]]]
NLP = spacy.blank("en")


def check(data):
    if len(data) < 2:
        return
    name, target = NAMES[data[0] % len(NAMES)], list(WRITERS)[data[1] % len(WRITERS)]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for other, text in BESIDE.get(name, {}).items():
            (folder / other).write_bytes(text.encode())
        (folder / name).write_bytes(data[2:])
        try:
            records = list(read_documents([folder / name], ReadOptions(), Report()))
        except DocRelError:
            return
        render(records, None, ())
        for record in records:
            list(graph_rows(record))
        output = Output.at(folder / ("out.json" if data[1] > 127 else "out"), target)
        output.write(as_docs(records, NLP) if output.takes_docs else records, Report())
        if records and target not in ("tsv", "csv", "jsonl", "xlsx", "parquet"):
            again = list(read_documents([output.path], ReadOptions(target), Report()))
            assert len(again) == len(records) or target == "prodigy"


def mutate(data, max_size, seed):
    """Changed bytes rarely leave JSON whole, so change its values half of the time."""
    rng = random.Random(seed)
    with suppress(ValueError, IndexError, RecursionError):
        if rng.random() < 0.5:
            tree = json.loads(data[2:])
            holder, key = rng.choice(slots := list(_slots(tree)))
            other, other_key = rng.choice(slots)
            holder[key] = rng.choice([*ODD_VALUES, *[json.loads(json.dumps(other[other_key]))] * 9])
            if rng.random() < 0.15:
                del holder[key]
            return (bytes([data[0], rng.randrange(256)]) + json.dumps(tree).encode())[:max_size]
    return atheris.Mutate(data, max_size)


def _slots(tree):
    keys = tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    for key in keys:
        yield tree, key
        yield from _slots(tree[key])


def seeds():
    demo = TESTS.parent / "assets" / "demo" / "dev.pubtator"
    records = list(islice(read_documents([demo], ReadOptions(), Report()), 1))
    exports = TESTS / "fixtures" / "exports"
    yield from ((f"a{p.suffix}", p.read_bytes()) for p in sorted(exports.glob("*.*")))
    yield from (("a.jsonl", line) for line in (exports / "prodigy.jsonl").read_bytes().split(b"\n"))
    with tempfile.TemporaryDirectory() as folder:
        for name, target in zip(
            ("a.pubtator", "a.xml", "a.json", "a.json", "a.jsonl"),
            ("pubtator", "bioc", "bioc", "label-studio", "prodigy"),
            strict=True,
        ):
            Output.at(Path(folder, name), target).write(records, Report())
            yield name, Path(folder, name).read_bytes()
    vertices = [[{"sent_id": n, "pos": [0, 1], "type": "PER"}] for n in range(2)]
    labels = [{"h": 0, "t": 1, "r": "P1", "evidence": [0]}]
    document = {"title": "T", "sents": [["A", "."], ["B"]], "vertexSet": vertices, "labels": labels}
    yield "a.json", json.dumps([document]).encode()
    brat = "T1\tAct 0 3\tAdd\nT2\tThing 12 17;19 22\twater Mix\nE1\tAct:T1 On2:T2\n"
    brat += "R1\tR Arg1:E1 Arg2:T2\nN1\tReference T2 MESH:D1\tx\n*\tEquiv T1 T2\n#1\tNote T1\thi\n"
    brat += '*\tOR T1 T2\nA1\tNegation E1\n#2\tNote R1\tdocrel {"score": 0.5}\n'
    yield "a.ann", brat.encode()
    for name in ("DOCCANO", "UBIAI", "DYGIE", "SPERT", "BIGBIO", "PUBANNOTATION"):
        yield "a.json", json.dumps(getattr(test_standoff, name)).encode()
    yield "a.tsv", test_standoff.WEBANNO.encode()
    yield "a.csv", test_tables.separated(test_tables.ROWS).encode()
    yield "a.nbib", test_literature.MEDLINE.encode()
    yield "a.ris", test_literature.RIS.encode()
    yield "a.jsonl", b'{"pmid": 1, "title": "A", "text": "B", "meta": {"year": 2019}}'
    result = {"id": "1", "source": "MED", "title": "A", "abstractText": "<h4>B</h4>C"}
    yield "a.json", json.dumps({"resultList": {"result": [result]}}).encode()
    yield "anns.txt", b"1\t2\t6\tgene\tGene\t7\n"
    yield "labels.csv", b"pmid,geneId,diseaseId,label\n1,7,D1,1\n"


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for number, (name, content) in enumerate(seeds()):
        for target in range(len(WRITERS)):
            start = bytes([NAMES.index(name), target])
            Path(sys.argv[1], f"seed-{number}-{target}").write_bytes(start + content)
    atheris.Setup(sys.argv, check, custom_mutator=mutate)
    atheris.Fuzz()
