"""Make the bundle `wetlab` from the trained model. This replaces the package's data."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import safetensors.torch
import typer

from spacy_docrel.formats.record import to_doc
from spacy_docrel.pipeline.bundles import folder_of, save_bundle
from spacy_docrel.pipeline.loading import relation_component

from ..command import run
from ..distilling.pipelines import ENCODER, as_pipeline
from .corpora import CORPORA, Library
from .task import MAX_DISTANCE, NAME, PAIRS, READER, Task

_SETTINGS = {
    "grouping": READER.grouping,
    "segmentation": READER.segmentation,
    "max_distance": MAX_DISTANCE,
    "model": {"@architectures": "spacy_docrel.FastContextAware.v1", "encoder": ENCODER} | PAIRS,
}


def main(
    folder: Annotated[Path, typer.Argument(help="Has the trained model.")],
) -> None:
    library = Library.at(folder)
    task = Task(library.training[CORPORA[0]])
    student = task.student(safetensors.torch.load_file(folder / f"{NAME}.safetensors"))
    # Rounded as a bundle is, so that the weights which the package has compare equal.
    parts = student.half().float(), task.types, task.schema, range(len(task.schema.labels))
    # Calibration leaves its words in the vocabulary, and so has a pipeline of its own.
    trial, nlp = (as_pipeline(*parts, _SETTINGS) for _ in range(2))
    component, docs = relation_component(trial), [to_doc(own, trial) for own in library.dev]
    component.calibrate(docs, trial.pipe((doc.text for doc in docs), disable=["doc_relation"]))
    raw_text = component.calibration
    component.calibrate(docs)
    relation_component(nlp).learned = replace(component.learned, raw_text_calibration=raw_text)
    save_bundle(nlp, folder_of(NAME))


if __name__ == "__main__":
    run(main)
