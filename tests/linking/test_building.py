from scripts.linking.brands import agreed
from scripts.linking.documents import Document
from scripts.linking.homologues import find_families
from scripts.linking.names import Names
from scripts.linking.retired import successors
from scripts.linking.vocabularies import Vocabularies
from spacy_docrel.linking.abbreviations import Query
from spacy_docrel.linking.concepts import ConceptFinder
from spacy_docrel.linking.lexicon import Origin
from spacy_docrel.linking.word_model import Likeness, WordModel

from .conftest import marked


def test_a_family_has_one_gene_of_each_species():
    genes = {
        1: (9606, "INS", "7"),
        2: (10090, "Ins1", "7"),
        3: (10090, "Ins2", "7"),
        4: (10116, "Ins", ""),
        5: (4932, "INS", ""),
    }
    assert find_families(genes) == {1: 1, 2: 1, 3: 3, 4: 1, 5: 5}


def test_a_retired_id_is_succeeded_by_the_concept_of_its_name():
    names = {label: Names(label) for label in ("Chemical", "Disease")}
    names["Chemical"].add("Sevoflurane", "MESH:D2", Origin.PREFERRED)
    markup = (
        "[sevoflurane|Chemical|MESH:C1] [sevoflurane|Chemical|MESH:D3] [other|Chemical|MESH:C4]"
    )
    vocabularies = Vocabularies(names, mesh_ids={"MESH:D2", "MESH:D3"})
    assert successors([Document("cdr", *marked(markup))], vocabularies) == {"MESH:C1": "MESH:D2"}


def test_substitutes_are_learned_from_synonyms():
    names = {}
    for number, head in enumerate(["failur", "cist", "ston"]):
        names |= {
            ("renal", head): {number},
            ("kidnei", head): {number},
            ("liver", head): {9 + number},
        }
    model = WordModel.build(names)
    similar = {model.words[n]: likeness for n, (_, likeness) in model.similar("renal").items()}
    assert similar == {"renal": Likeness.SAME, "kidnei": Likeness.SUBSTITUTE}


class EvenRanker:
    def probabilities(self, choices, features):
        return dict.fromkeys(choices, 1 / len(set(choices)))


def test_doubt_between_kinds_of_a_disease_gives_their_parent():
    names = Names("Disease")
    for name, kb_id in (
        ("optic neuropathy", "A"),
        ("ulnar neuropathy", "B"),
        ("nerve disease", "P"),
    ):
        names.add(name, kb_id, Origin.PREFERRED)
    finder = ConceptFinder(names.dictionary({"A": {"P"}, "B": {"P"}}), EvenRanker(), threshold=0.4)
    query = Query("sensory neuropathy")
    assert finder.find([query], topics=()) == {query: ["P"]}


def test_a_brand_is_a_new_name_that_stands_beside_one_drug(linker):
    pairs = [
        ("Prograf", "tacrolimus"),
        ("Adriamycin", "doxorubicin"),
        ("Lido", "lidocaine"),
        *(("Sigma", own) for own in ("cisplatin", "methotrexate")),
    ]
    assert agreed(pairs, linker.finders["Chemical"].dictionary) == {"Prograf": "tacrolimus"}
