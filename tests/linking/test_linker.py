import copy
import random

import pytest
import srsly

from spacy_docrel import DocRelError
from spacy_docrel.document.annotation import Mention
from spacy_docrel.linking import TYPES, Linker
from spacy_docrel.pipeline.concept_linker import packaged_linker

from .conftest import marked, random_markup


def ids(linker, markup):
    return [mention.kb_id for mention in linker.link(*marked(markup))]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[Adriamycin|Chemical]", ["MESH:D1"]),
        ("[doxorubicin|CHEMICAL]", ["MESH:D1"]),
        ("[Guillain-Barré syndrome|Disease]", ["MESH:D12"]),
        ("[haemolytic anaemias|Disease]", ["MESH:D13"]),
        ("[cancers of the breast|Disease]", ["MESH:D10"]),
        ("[amphetamines|Chemical], [amphetamine|Chemical]", ["MESH:D7", "MESH:D6"]),
        ("[lidocaine hydrochloride|Chemical]", ["MESH:D2"]),
        ("[kainate|Chemical]", ["MESH:D4"]),
        ("[TNFα|Gene] in patients", ["7124"]),
        ("[MCF7 cells|CellLine]", ["CVCL_0031"]),
        ("[C57BL/6 mice|Species]", ["10090"]),
    ],
)
def test_spellings_of_a_known_name(linker, markup, expected):
    assert ids(linker, markup) == expected


def test_a_brand_name_is_its_drug():
    markup = "[Lipitor|Chemical], [LIPITOR|Chemical] and [atorvastatin|Chemical]"
    assert ids(packaged_linker(), markup) == ["MESH:D000069059"] * 3


def test_the_ranker_links_slips_and_modifiers(linker):
    markup = "[methotrexaate|Chemical] caused [febrile neutropenia|Disease]"
    assert ids(linker, markup) == ["MESH:D3", "MESH:D16"]


@pytest.mark.parametrize(
    "markup",
    [
        "[Velotrexamine|Chemical]",
        "[zisplatin|Chemical]",
        "[velotrexic acid|Chemical]",
        "[Zorblatt syndrome|Disease]",
        "[BRCA7|Gene]",
        "[-|Disease]",
        "[a novel change|Variant]",
    ],
)
def test_an_unknown_name_stays_unlinked(linker, markup):
    assert ids(linker, markup) == [""]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[breast and ovarian cancer|Disease]", ["MESH:D10", "MESH:D11"]),
        ("[cancer of the breast or ovarian cancer|Disease]", ["MESH:D10", "MESH:D11"]),
        ("[hyper- and hypothyroidism|Disease]", ["MESH:D17", "MESH:D18"]),
        ("[head and neck cancer|Disease]", ["MESH:D15"]),
        ("[cisplatin/doxorubicin|Chemical]", ["MESH:D1", "MESH:D5"]),
        ("[BRCA1/2|Gene] in patients", ["672", "675"]),
    ],
)
def test_a_coordination_stands_once_for_each_id(linker, markup, expected):
    assert ids(linker, markup) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "[MI|Disease] is common. [Myocardial infarction|Disease] ([MI|Disease]) kills.",
        "A myocardial infarction (MI) is common. Two [MIs|Disease] occurred.",
        "[MI|Disease] ([myocardial infarction|Disease])",
        "[Myocardial infarction|Disease] is common, and [MI|Disease] kills.",
        "[myocardial infarction|Disease] ([heart attack|Disease])",
    ],
)
def test_other_names_in_the_document(linker, markup):
    assert set(ids(linker, markup)) == {"MESH:D14"}


def test_a_definition_overrules_a_known_abbreviation(linker):
    assert ids(linker, "[TNF|Gene] in patients") == ["7124"]
    assert ids(linker, "[total nuclear fraction|Gene] ([TNF|Gene]) in patients") == ["", ""]


def test_a_gene_is_that_of_the_documents_species(linker):
    assert ids(linker, "[BRAF|Gene] in patients") == ["673"]
    assert ids(linker, "[BRAF|Gene] in mice") == ["109880"]


def test_a_family_stands_for_its_members_in_the_document(linker):
    markup = "[BRCA|Gene] in patients: [BRCA1|Gene], [BRCA2|Gene]"
    assert ids(linker, markup) == ["672", "675", "672", "675"]


def test_a_known_variant_has_its_rs_number_only_with_its_gene(linker):
    assert ids(linker, "[BRAF|Gene] [Val600Glu|Variant]")[1] == "rs113488022"
    assert ids(linker, "[BRCA1|Gene] [Val600Glu|Variant]")[1] == "p|SUB|V|600|E"


def test_given_ids_and_other_types_are_kept(linker):
    mentions = [Mention(0, 9, "Chemical", "X:1", "T1"), Mention(10, 19, "Reagent", "", "T2")]
    assert linker.link("cisplatin cisplatin", mentions) == mentions


def test_a_given_id_holds_for_its_namesakes(linker):
    assert ids(linker, "[cisplatin|Chemical|X:1], [cisplatin|Chemical]") == ["X:1", "X:1"]


def test_a_copy_links_alike(linker):
    assert ids(copy.deepcopy(linker), "[cisplatin|Chemical]") == ["MESH:D5"]


def test_results_depend_on_no_order_and_survive_saving(linker):
    rng = random.Random(1)
    labelled = [marked(random_markup(rng)) for _ in range(40)]
    documents = [(text, [m._replace(kb_id="") for m in mentions]) for text, mentions in labelled]
    expected = [linker.link(text, mentions) for text, mentions in documents]
    loaded = Linker.from_bytes(linker.to_bytes())
    for (text, mentions), linked in zip(documents[::-1], expected[::-1], strict=True):
        assert loaded.link(text, rng.sample(mentions, len(mentions))) == linked
    assert loaded.to_bytes() == linker.to_bytes()


def test_any_span_of_any_text_is_returned(linker):
    rng = random.Random(2)
    pieces = [
        *"()[]/,-+*>. \n1ßİ中²",
        " and ",
        " or ",
        "BRCA1",
        "del",
        "fs",
        "p.",
        "G",
        "cancer",
        "MI",
    ]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=12))
        spans = {tuple(sorted(rng.choices(range(len(text) + 1), k=2))) for _ in range(4)}
        mentions = {Mention(*span, rng.choice(TYPES)) for span in spans}
        linked = linker.link(text, list(mentions))
        assert {mention._replace(kb_id="") for mention in linked} == mentions
        assert linked == sorted(set(linked))


def test_damaged_and_newer_files_are_refused(linker):
    for data in (b"", b"no linker", linker.to_bytes()[:-50]):
        with pytest.raises(DocRelError, match="damaged"):
            Linker.from_bytes(data)
    with pytest.raises(DocRelError, match="format 99"):
        Linker.from_bytes(srsly.msgpack_dumps({"format": 99}))
