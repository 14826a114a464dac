import pytest
from spacy.training import Example

from spacy_docrel import DocRelWarning, Entity
from spacy_docrel.document.reader import DocReader
from spacy_docrel.document.storage import load_relations
from spacy_docrel.evaluation.matching import match_all
from spacy_docrel.evaluation.mesh import HypernymFilter
from spacy_docrel.evaluation.scorer import score_relations

from ..helpers import marked

TEXT = (
    "[a|C|C1] harms [b|D|D1] and [c|D|D2] too. Then [d|D|D3] and [e|D] came. Also [a|C|C1] alone."
)


def by_concept(nlp, *pairs):
    doc = marked(nlp, TEXT)

    def entity(name):
        spans = tuple(span for span in doc.ents if name in (span.kb_id_, span.text))
        return Entity(name, "", spans, linked=name[0].isupper())

    doc._.relations = [
        (entity(head), label, entity(tail)) for head, label, tail in map(str.split, pairs)
    ]
    return doc


def score(predicted, reference, grouping="entity", symmetric=(), **options):
    reader = DocReader(grouping=grouping, symmetric=symmetric)
    return score_relations([Example(predicted, reference)], reader=reader, **options)


def test_overall_per_label_and_by_distance(blank):
    gold = by_concept(blank, "C1 r D1", "C1 r D3", "C1 s D1", "C1 r Unmentioned")
    result = score(by_concept(blank, "C1 r D1", "C1 r D2", "C1 r MESH:D3"), gold)
    assert (result["rel_p"], result["rel_r"]) == pytest.approx((2 / 3, 2 / 4))
    assert (result["rel_intra_p"], result["rel_intra_r"]) == pytest.approx((1 / 2, 1 / 2))
    assert (result["rel_inter_p"], result["rel_inter_r"]) == pytest.approx((1, 1 / 2))
    assert result["rel_per_type"]["s"] == {"p": 0, "r": 0, "f": 0, "gold": 1}


def test_by_id_a_relation_with_an_unlinked_entity_is_wrong(blank):
    result = score(by_concept(blank, "C1 r D1", "C1 r d"), by_concept(blank, "C1 r D1", "C1 r D3"))
    assert result["rel_matched_by"] == "id"
    assert (result["rel_p"], result["rel_r"]) == pytest.approx((0.5, 0.5))


def test_predictions_without_ids_do_not_earn_an_easier_protocol(blank):
    with pytest.warns(DocRelWarning, match="like 'a'.*like 'C1'.*--match mentions"):
        result = score(by_concept(blank, "a r b"), by_concept(blank, "C1 r D1"))
    assert (result["rel_matched_by"], result["rel_f"]) == ("id", 0)


@pytest.mark.parametrize("choice", [{"matching": "mentions"}, {"has_ids": False}])
def test_the_user_or_a_pipeline_without_a_linker_has_mentions_matched(blank, choice):
    result = score(by_concept(blank, "a r b", "a r e"), by_concept(blank, "C1 r D1"), **choice)
    assert result["rel_matched_by"] == "mentions"
    assert (result["rel_p"], result["rel_r"]) == pytest.approx((0.5, 1))


def test_a_row_that_repeats_another_counts_as_wrong(blank):
    predicted = marked(blank, TEXT, [(0, "r", 1), (5, "r", 1)])
    result = score(predicted, by_concept(blank, "C1 r D1"), matching="mentions")
    assert (result["rel_p"], result["rel_r"]) == pytest.approx((0.5, 1))


@pytest.mark.parametrize(("grouping", "expected"), [("entity", 1), ("mention", 0)])
def test_another_mention_of_the_entity_counts_only_at_entity_level(blank, grouping, expected):
    result = score(marked(blank, TEXT, [(5, "r", 1)]), marked(blank, TEXT, [(0, "r", 1)]), grouping)
    assert result["rel_f"] == pytest.approx(expected)


@pytest.mark.parametrize(("symmetric", "expected"), [(["r"], 1), ([], 0)])
def test_direction_matters_unless_symmetric(blank, symmetric, expected):
    result = score(by_concept(blank, "D1 r C1"), by_concept(blank, "C1 r D1"), symmetric=symmetric)
    assert result["rel_f"] == pytest.approx(expected)


def test_unannotated_references_give_no_score(blank):
    assert score(by_concept(blank, "C1 r D1"), marked(blank, TEXT))["rel_f"] is None


def test_the_filter_excuses_only_ancestors_of_a_related_disease(blank, tmp_path):
    (tmp_path / "tree.txt").write_text("C1.10\tD2\nC1.10.5\tD1\nC1.1\tD3\n")
    predicted, gold = (
        by_concept(blank, "C1 r D1", "C1 r D2", "C1 r D3"),
        by_concept(blank, "C1 r D1"),
    )
    assert score(predicted, gold)["rel_p"] == pytest.approx(1 / 3)
    is_left_out = HypernymFilter(tmp_path / "tree.txt")
    golds, relations = [DocReader().gold(gold)], [load_relations(predicted)]
    _, (outcomes,) = match_all(golds, relations, None, True, is_left_out)
    assert [outcome.predicted.tail.id for outcome in outcomes] == ["D1", "D3"]
