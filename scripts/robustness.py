"""Score an experiment's models outside the conditions that they were trained under."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_docrel.architectures.pretrained import DATA
from spacy_docrel.document.mentions import MENTIONS_KEY, find_mentions
from spacy_docrel.document.storage import load_relations, store_relations
from spacy_docrel.pipeline.bundles import load_bundle
from spacy_docrel.pipeline.evaluating import evaluate, with_gold_entities

from .bundle import CORPORA
from .command import run
from .corpora import find_corpus
from .experiment import save_result


def main(
    experiment: str,
    name: Annotated[str, typer.Argument(help="The bundled pipeline that finds the entities.")],
    split: str = "test",
    folder: Annotated[Path | None, typer.Option(help="The bundle, if not the package's.")] = None,
) -> None:
    references = find_corpus(CORPORA[name]).read(split)
    finder = load_bundle(folder or DATA / name, exclude=["doc_relation"])
    found = list(finder.pipe(reference.text for reference in references))
    entities = Scorer.score_spans(map(Example, found, references), "ents")
    print("Entities:", ", ".join(f"{key} {100 * entities[f'ents_{key}']:.1f}" for key in "prf"))
    conditions = {"raw text": (references, found)}
    if name == "cdr":
        conditions["scispaCy's tokens"] = references, list(_scispacy_tokens(references))
        for label, title in (("CID", "ChemDisGene"), ("treats", "ChemDisGene, treatments")):
            docs = [_as_cid(doc, label) for doc in find_corpus("distant").read(split)]
            conditions[title] = docs, with_gold_entities(docs)
    for run_folder in sorted(Path("training", experiment).glob("seed-*")):
        nlp = spacy.load(run_folder / "model-last")
        protocols: dict[str, Any] = {
            title: evaluate(nlp, *condition).scores for title, condition in conditions.items()
        }
        save_result(Path(f"{experiment}-robustness", run_folder.name), 0, protocols)


def _scispacy_tokens(references: Sequence[Doc]) -> Iterator[Doc]:
    """Each gold mention grows to whole tokens, as in "lithium-induced"."""
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    nlp: Language = spacy.blank("en")
    nlp.tokenizer = combined_rule_tokenizer(nlp)
    for reference in references:
        doc = nlp.make_doc(reference.text)
        spans = (
            doc.char_span(m.start, m.end, m.label.upper(), m.kb_id, alignment_mode="expand")
            for m in find_mentions(reference)
        )
        doc.spans[MENTIONS_KEY] = [span for span in spans if span is not None]
        yield doc


def _as_cid(doc: Doc, label: str) -> Doc:
    """Keep the relations with this label. The recall of treatments is then a rate of error."""
    store_relations(
        doc, [k._replace(label="CID") for k in load_relations(doc) or () if k.label == label]
    )
    return doc


if __name__ == "__main__":
    run(main)
