import pytest
from spacy.training import Example

from spacy_docrel import Entity
from spacy_docrel.mesh import HypernymFilter
from spacy_docrel.reading import Reading
from spacy_docrel.scorer import score_relations

from .helpers import marked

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
    reading = Reading(None, grouping, "sentences", {}, symmetric)
    return score_relations([Example(predicted, reference)], reading=reading, **options)


def test_overall_per_label_and_by_distance(blank):
    gold = by_concept(blank, "C1 r D1", "C1 r D3", "C1 s D1", "C1 r Unmentioned")
    result = score(by_concept(blank, "C1 r D1", "C1 r D2", "C1 r MESH:D3"), gold)
    assert (result["rel_p"], result["rel_r"]) == pytest.approx((2 / 3, 2 / 4))
    assert (result["rel_intra_p"], result["rel_intra_r"]) == pytest.approx((1 / 2, 1 / 2))
    assert (result["rel_inter_p"], result["rel_inter_r"]) == pytest.approx((1, 1 / 2))
    assert result["rel_per_type"]["s"] == {"p": 0, "r": 0, "f": 0, "gold": 1}


def test_by_id_an_unlinked_entity_earns_nothing(blank):
    result = score(by_concept(blank, "C1 r D1", "C1 r d"), by_concept(blank, "C1 r D1", "C1 r D3"))
    assert (result["rel_matched_by"], result["rel_p"], result["rel_r"]) == (
        "id",
        pytest.approx(1),
        pytest.approx(0.5),
    )


def test_entities_without_ids_are_matched_by_their_mentions(blank):
    result = score(by_concept(blank, "a r b", "a r e"), by_concept(blank, "C1 r D1"))
    assert (result["rel_matched_by"], result["rel_p"], result["rel_r"]) == (
        "mentions",
        pytest.approx(0.5),
        pytest.approx(1),
    )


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
    assert score(predicted, gold, excuse=HypernymFilter(tmp_path / "tree.txt"))[
        "rel_p"
    ] == pytest.approx(1 / 2)
