import pytest

from spacy_docrel import DocRelError, DocRelWarning, has_relations, read

from ..helpers import triples

TABLES = {
    "abstracs": "1\tOmbrafil in mice.\tIt blocks ABC1.\n2\tNothing.\tAt all.\n",
    "entities": "1\tT1\tCHEMICAL\t0\t8\tOmbrafil\n1\tT2\tGENE-Y\t28\t32\tABC1\n",
    "relations": "1\tINHIBITOR\tArg1:T1\tArg2:T2\n",
}


def drugprot(folder, **changed):
    for name, table in (TABLES | changed).items():
        if table:
            (folder / f"dev_{name}.tsv").write_text(table)
    return folder


@pytest.mark.parametrize("entry", ["", "dev_relations.tsv"])
def test_reads_the_tables_through_their_folder_or_any_of_them(blank, tmp_path, entry):
    first, second = read(drugprot(tmp_path) / entry, blank)
    assert triples(first) == [("Ombrafil", "INHIBITOR", "ABC1")]
    assert (second.text, has_relations(second)) == ("Nothing.\nAt all.", True)


def test_without_relations_nothing_is_annotated(blank, tmp_path):
    assert not any(map(has_relations, read(drugprot(tmp_path, relations=""), blank)))


def test_stale_rows_are_named_and_cost_only_themselves(blank, tmp_path):
    stale = TABLES["relations"] + "1\tAGONIST\tArg1:T1\tArg2:T9\n7\tAGONIST\tArg1:T1\tArg2:T2\n"
    with pytest.warns(DocRelWarning, match="no abstract.*relations.tsv:3.*relations.tsv:2"):
        first, _ = read(drugprot(tmp_path, relations=stale), blank)
    assert len(first._.relations) == 1


def test_a_tab_at_the_end_of_each_row_changes_nothing(blank, tmp_path):
    padded = {name: table.replace("\n", "\t\n") for name, table in TABLES.items()}
    first, _ = read(drugprot(tmp_path, **padded), blank)
    assert triples(first) == [("Ombrafil", "INHIBITOR", "ABC1")]


@pytest.mark.parametrize(
    ("table", "cause"),
    [("1;INHIBITOR;Arg1:T1;Arg2:T2\n", "tabs between"), ("1\tINHIBITOR\tArg1:T1\n", "cut short")],
)
def test_a_table_that_cannot_be_read_is_refused_at_its_own_line(blank, tmp_path, table, cause):
    with pytest.raises(DocRelError, match=f"relations.tsv:1: .*{cause}"):
        list(read(drugprot(tmp_path, relations=table), blank))
