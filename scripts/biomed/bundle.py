"""Make the bundles `biomed` and `cdr` from the trained models. This replaces the package's data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import safetensors.torch
import typer
from spacy.language import Language

from spacy_docrel.architectures.pretrained import SHARED_ENCODER
from spacy_docrel.document.gold import Gold
from spacy_docrel.document.identifiers import standard_type
from spacy_docrel.features.targets import pair_targets
from spacy_docrel.formats.record import Record, to_doc
from spacy_docrel.linking import Linker
from spacy_docrel.pipeline.bundles import folder_of, save_bundle
from spacy_docrel.pipeline.calibration import Calibration
from spacy_docrel.pipeline.loading import relation_component
from spacy_docrel.pipeline.training import calibration_for

from ..command import run
from ..distilling.network import Model
from ..linking.documents import linked_documents
from ..linking.retired import successors
from ..linking.vocabularies import read_vocabularies
from .corpora import BENCHMARKS, dev_records
from .models import student
from .pipelines import PIPELINE_NAMES, assemble


def main(
    folder: Annotated[Path, typer.Argument(help="Where `scripts.biomed.train` wrote.")],
    dev_linker: Annotated[Path, typer.Argument(help="A linker without the dev sets.")],
    names: Annotated[list[str], typer.Argument(help="biomed, cdr, or both.")],
) -> None:
    models = {name: _load(folder / f"{name}.safetensors", name) for name in names}
    if "biomed" in models:
        weights = models["biomed"].encoder.state_dict().items()
        safetensors.torch.save_file(
            {key: own.half() for key, own in weights if own.is_floating_point()}, SHARED_ENCODER
        )
    corpora = {name: corpus for corpus, name in BENCHMARKS.items()}
    for name, model in models.items():
        nlp = with_linker(assemble(model, name), with_dev=False)
        linker: Any = nlp.get_pipe("linker")
        linker.linker = Linker.from_bytes(dev_linker.read_bytes())
        calibrations = calibrate(nlp, dev_records(corpora[name]))
        nlp = with_linker(assemble(model, name), with_dev=True)
        component = relation_component(nlp)
        component.learned = replace(component.learned, **calibrations)
        save_bundle(nlp, folder_of(name))


def with_linker(nlp: Language, *, with_dev: bool) -> Language:
    """`cdr` spells its IDs as CDR does: without `MESH:`, and as MeSH had them then."""
    is_cdr = nlp.meta["name"] == "cdr"
    settings = {"mesh_prefix": ""} if is_cdr else {}
    linker: Any = nlp.add_pipe("concept_linker", "linker", after="ner", config=settings)
    linker.renamed = _retired_ids(with_dev) if is_cdr else {}
    return nlp


def calibrate(nlp: Language, records: Sequence[Record]) -> dict[str, Any]:
    """Fit the scores to how often a relation is right by ID, with given and with found entities."""
    given = [to_doc(record, nlp) for record in records]
    found = list(nlp.pipe((record.text for record in records), disable=["doc_relation"]))
    return {
        "calibration": _fit(nlp, given, records),
        "raw_text_calibration": _fit(nlp, found, records),
    }


def _fit(nlp: Language, docs: Sequence[Any], records: Sequence[Record]) -> Calibration:
    predictor = relation_component(nlp).predictor
    labels, names = predictor.learned.schema.labels, PIPELINE_NAMES[nlp.meta["name"]]
    results = predictor.score_pairs([predictor.instance(doc) for doc in docs])
    targets = [
        pair_targets(scored.instance, _gold(record, names, labels), labels, by_id=True)
        for record, scored in zip(records, results, strict=True)
    ]
    n_gold = sum(len(record.relations or ()) for record in records)
    return calibration_for(results, targets, predictor, n_gold)


def _gold(record: Record, names: dict[tuple[str, str], Any], labels: Sequence[str]) -> Gold:
    """Give the relations the pipeline's own labels."""
    by_types = {frozenset(map(standard_type, pair)): own for pair, own in names.items()}
    relations = [
        relation._replace(label=label)
        for relation in record.relations or ()
        for types in [frozenset(standard_type(end.label) for end in (relation.head, relation.tail))]
        if (label := by_types.get(types, {}).get(relation.label))
    ]
    return Gold(record.content(), relations, "entity", labels)


def _retired_ids(with_dev: bool) -> dict[str, str]:
    """Return CDR's ID for each concept that MeSH has numbered anew since."""
    documents = [own for own in linked_documents(with_dev) if own.source in BENCHMARKS]
    in_use = {m.kb_id for own in documents if own.source == "cdr" for m in own.mentions}
    current = successors(documents, read_vocabularies()).items()
    return {
        new: old for old, new in sorted(current) if old.startswith("MESH:C") and new not in in_use
    }


def _load(path: Path, name: str) -> Model:
    """Round the weights as a bundle does, so that those which the package has compare equal."""
    return student(name).start_from(safetensors.torch.load_file(path)).half().float()


if __name__ == "__main__":
    run(main)
