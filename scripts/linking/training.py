"""Making a linker of vocabularies and linked documents."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from spacy_docrel.linking import Linker
from spacy_docrel.linking.abbreviations import Query
from spacy_docrel.linking.concepts import ConceptFinder
from spacy_docrel.linking.coordination import conjuncts
from spacy_docrel.linking.dictionary import Dictionary
from spacy_docrel.linking.homologues import Homologues, SpeciesCues
from spacy_docrel.linking.keys import (
    CELL_LINE,
    CHEMICAL,
    DISEASE,
    GENE,
    SPECIES,
    VARIANT,
    name_words,
)
from spacy_docrel.linking.lexicon import ID_SEPARATOR, Origin
from spacy_docrel.linking.topics import find_topics
from spacy_docrel.linking.variant_forms import normal_form, without_level

from .documents import Document
from .fitting import Example, fit_ranker
from .homologues import with_corpus_genes
from .labelled import N_FOLDS, Labelled, label_document
from .retired import with_current_ids
from .vocabularies import Vocabularies

# The least probability at which a concept is given, chosen on the dev sets.
THRESHOLDS = {CHEMICAL: 0.4, DISEASE: 0.4, GENE: 0.3, SPECIES: 0.4, CELL_LINE: 0.3}
# One in so many of the mentions with a neighbouring word is trained on.
_WIDENED_EVERY = 12


def train(vocabularies: Vocabularies, documents: Iterable[Document], steps: int = 1500) -> Linker:
    """Make the dictionaries, and fit each ranker for this many steps."""
    documents = with_current_ids(list(documents), vocabularies)
    members = with_corpus_genes(vocabularies.homologues, vocabularies.names[GENE], documents)
    families = {str(gene): str(family) for family, _, gene in members}
    labelled = [label_document(document, families) for document in documents]
    homologues = Homologues.build(members)
    return Linker(
        {label: train_finder(label, vocabularies, labelled, steps) for label in THRESHOLDS},
        homologues,
        fit_ranker(list(species_examples(labelled, homologues, families)), steps),
        rs_numbers(labelled),
    )


def make_dictionary(
    label: str, vocabularies: Vocabularies, documents: list[Labelled]
) -> Dictionary:
    names = vocabularies.names[label].copy()
    for document in documents:
        pairs = document.concepts[label].items()
        named = {(name.strip(), concept) for query, concept in pairs for name in query if concept}
        for name, concept in named:
            names.add(name, concept, document.origin)
        words = " ".join({word for word, _, _ in document.widened[label]})
        names.modifiers.update(name_words(words, label))
    return names.dictionary(vocabularies.ancestors)


def train_finder(
    label: str, vocabularies: Vocabularies, documents: list[Labelled], steps: int
) -> ConceptFinder:
    """Each fold's names are looked up in a dictionary that was made without that fold."""
    examples: list[Example] = []
    for fold in range(N_FOLDS):
        held_out = [document for document in documents if document.fold == fold]
        others = [document for document in documents if document.fold != fold]
        dictionary = make_dictionary(label, vocabularies, others)
        examples += (example for d in held_out for example in _examples(d, dictionary))
    dictionary = make_dictionary(label, vocabularies, documents)
    return ConceptFinder(dictionary, fit_ranker(examples, steps), THRESHOLDS[label])


def _examples(document: Labelled, dictionary: Dictionary) -> Iterator[Example]:
    label, is_machine = dictionary.lexicon.label, document.origin == Origin.MACHINE
    gold = document.concepts[label]
    contexts = dictionary.contexts(gold, find_topics(document.text))
    queries = [(query, query) for query in gold]
    if document.origin == Origin.RELATION_CORPUS:
        # A tagger's spans often take in a modifier, which annotators' spans do not.
        queries += [
            (Query(name), query)
            for _, name, query in document.widened[label]
            if zlib.crc32(name.encode()) % _WIDENED_EVERY == 0
            and not dictionary.match(name).entries
        ]
    for query, original in queries:
        concept, match = gold[original], dictionary.match(query.name)
        is_split = ID_SEPARATOR in concept and conjuncts(query.name)
        # A machine's links teach only about new names. On known ones they would confirm themselves.
        is_circular = is_machine and (match.entries or not concept)
        if is_split or is_circular or match.is_certain:
            continue
        concepts, features = dictionary.candidates(query, contexts[original])
        if concepts:
            is_right = [dictionary.lexicon.ids.string(found) == concept for found in concepts]
            yield Example(features, is_right, document.origin)


def species_examples(
    documents: Sequence[Labelled], homologues: Homologues, families: Mapping[str, str]
) -> Iterator[Example]:
    for document in documents:
        if document.origin == Origin.MACHINE or not document.genes:
            continue
        cues = SpeciesCues(document.text, document.genes, find_topics(document.text))
        for query, genes in document.genes.items():
            members = homologues.members(int(families.get(str(min(genes, default=0)), 0)), cues)
            if any(is_right := [gene in genes for gene in members.values()]) and len(members) > 1:
                features = cues.features(members, query)
                yield Example(features, is_right, document.origin)


def rs_numbers(documents: Sequence[Labelled]) -> dict[str, dict[str, str]]:
    """Find the rs number that each normal form has in documents about each gene."""
    votes: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for document in documents:
        for query, kb_id in document.concepts[VARIANT].items():
            form = normal_form(query.name)
            if kb_id.startswith("rs") and "|" in form and any(map(str.isdigit, form)):
                for family in sorted(set(document.concepts[GENE].values()) - {""}):
                    votes[without_level(form)][family][kb_id] += 1
    return {
        form: {family: counts.most_common(1)[0][0] for family, counts in by_family.items()}
        for form, by_family in votes.items()
    }
