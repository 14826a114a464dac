"""Compare a pipeline's evidence with the gold evidence of Re-DocRED's held-out documents."""

from spacy.scorer import PRFScore

from spacy_docrel.document.storage import load_relations
from spacy_docrel.pipeline.evaluating import with_gold_entities
from spacy_docrel.pipeline.loading import load_pipeline, relation_component

from .command import run
from .corpora import find_corpus


def main(model: str) -> None:
    """Count sentences, over the relations that are found and have gold evidence."""
    nlp, references = load_pipeline(model), find_corpus("redocred").read("test")
    reader = relation_component(nlp).predictor.settings.reader
    tallies = {
        (source, part): PRFScore()
        for part in ("all", "within", "across")
        for source in ("model", "shared sentences")
    }
    for doc, reference in zip(nlp.pipe(with_gold_entities(references)), references, strict=True):
        gold = reader.gold(reference)
        sentences = gold.content.sentences
        for relation in load_relations(doc) or ():
            truth = gold.facts.get(gold.fact(relation))
            if truth is None or not truth.evidence:
                continue
            expected, chosen, with_head, with_tail = (
                {sentences.index(start) for start, _ in spans}
                for spans in (
                    truth.evidence,
                    relation.evidence,
                    relation.head.mentions,
                    relation.tail.mentions,
                )
            )
            for part in ("all", "across" if relation.is_cross_sentence else "within"):
                tallies["model", part].score_set(chosen, expected)
                tallies["shared sentences", part].score_set(with_head & with_tail, expected)
    print("| Evidence | Relations | P | R | F1 | Gold sentences |\n" + "| --- " * 6 + "|")
    for (source, part), t in tallies.items():
        figures = " | ".join(f"{100 * value:.1f}" for value in (t.precision, t.recall, t.fscore))
        print(f"| {source} | {part} | {figures} | {t.tp + t.fn} |")


if __name__ == "__main__":
    run(main)
