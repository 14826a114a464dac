import pytest

from scripts.corpora import find_corpus
from spacy_docrel import DocRelError, has_relations, read

from ..helpers import triples

FILES = {
    "abstracts.txt": '1\nABC1 in gout.\nSo-called "XY2" is not.\n\n2\nOnly a title\n\n',
    "anns.txt": "1\t8\t12\tgout\tDisease\tD1\n1\t0\t4\tABC1\tGene\t7\n"
    '1\t24\t29\t"XY2"\tGene\t8\n\n',
    "labels.csv": "PMID,geneId,diseaseId,label,\n1,7,D1,1,\n1,8,D1,0\n",
}


def gda(folder, change=str, **files):
    folder.mkdir(exist_ok=True)
    for name, text in FILES.items():
        (folder / name).write_bytes(change(files.get(name.split(".")[0], text)).encode())
    return folder


@pytest.mark.parametrize("entry", ["", "labels.csv", "abstracts.txt"])
@pytest.mark.parametrize("change", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_reads_the_folder_through_any_of_its_files(blank, tmp_path, entry, change):
    first, second = read(gda(tmp_path, change) / entry, blank)
    assert [span.text for span in first.ents] == ["ABC1", "gout", '"XY2"']
    assert triples(first) == [("ABC1", "GDA", "gout")]
    assert (second.text, has_relations(second), triples(second)) == ("Only a title", True, [])


def test_without_labels_nothing_is_annotated(blank, tmp_path):
    (gda(tmp_path) / "labels.csv").unlink()
    assert [has_relations(doc) for doc in read(tmp_path, blank)] == [False, False]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"abstracts": "1\nTitle\nText\n2\nTitle\n"}, r"abstracts.txt:1: .*blank line"),
        ({"anns": "1\t0\tABC1\tGene\n"}, "anns.txt:1: a mention"),
        ({"anns": "1\t0\t4\tgene\tGene\t7\n"}, "anns.txt:1: the text at 0-4"),
        ({"labels": "3,7,D1,1\n"}, "labels.csv:1: .* no article '3'"),
        ({"labels": "1,7,D1,yes\n"}, "labels.csv:1: .*0 or 1"),
    ],
)
def test_errors_name_the_line(blank, tmp_path, files, message):
    with pytest.raises(DocRelError, match=message):
        list(read(gda(tmp_path, **files), blank))


def test_the_project_holds_out_a_fifth_of_the_training_set(tmp_path):
    abstracts = "".join(f"{number}\nTitle {number}\n\n" for number in range(10))
    for name in ("training_data", "testing_data"):
        gda(tmp_path / name, abstracts=abstracts, anns="", labels="")
    corpus = find_corpus(str(tmp_path))
    assert [len(corpus.read(split)) for split in ("train", "dev", "test")] == [8, 2, 10]
