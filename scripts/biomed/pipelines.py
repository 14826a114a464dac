"""The labels and the settings of the pipelines `biomed` and `cdr`."""

from collections.abc import Iterable, Mapping

from spacy.language import Language

from spacy_docrel.features.schema import Schema
from spacy_docrel.pipeline import bundles
from spacy_docrel.pipeline.loading import relation_component

from ..distilling.network import Model, Student
from ..distilling.pipelines import ENCODER, as_pipeline, as_state
from .labels import CHEMICAL, CID, DISEASE, LABELS, NAMES, PIPELINE_TYPES, POSITIVE
from .models import STUDENTS, heads

# For each pipeline and pair of types, what it calls the network's labels.
PIPELINE_NAMES = {"biomed": NAMES, "cdr": {(CHEMICAL, DISEASE): {CID: CID}}}
_HYPERNYM_PENALTY = 3.0


def assemble(student: Model, name: str) -> Language:
    types, names = PIPELINE_TYPES[name], PIPELINE_NAMES[name]
    sources = {own: label for labels in names.values() for label, own in labels.items()}
    schema, (*_, graph) = _schema(names, types), STUDENTS[name]
    settings = {
        "exclusive": len(schema.labels) > 1,
        # A label that joins two things of one type has no direction there.
        "symmetric": sorted({label for a, label, b in schema.label_types if a == b}),
        # CDR and CTD list only the most specific disease. BioRED lists the broader ones too.
        "hypernym_penalty": _HYPERNYM_PENALTY if name == "cdr" else None,
        "model": {"@architectures": "spacy_docrel.SalientGraph.v1", "encoder": ENCODER} | graph,
    }
    rows = [LABELS.index(sources[own]) for own in schema.labels]
    return as_pipeline(student, types, schema, rows, settings)


def bundled(name: str, pipeline: str) -> Model:
    """Return a bundled pipeline as a model that answers what `pipeline` is asked."""
    nlp = bundles.load(name, exclude=("linker",))
    labels, (width, *_) = relation_component(nlp).labels, STUDENTS[name]
    model = Student(pipeline, heads(pipeline, *STUDENTS[name]), width, learns_spellings=False)
    rows = {
        LABELS.index(label): labels.index(own)
        for names in PIPELINE_NAMES[name].values()
        for label, own in names.items()
    }
    rows.setdefault(LABELS.index(CID), rows.get(LABELS.index(POSITIVE), 0))
    return model.start_from(as_state(nlp, model, rows))


def _schema(names: Mapping[tuple[str, str], Mapping[str, str]], types: Iterable[str]) -> Schema:
    rows = [(a.casefold(), own, b.casefold()) for (a, b) in names for own in names[a, b].values()]
    return Schema(
        sorted({label for _, label, _ in rows}),
        [own.casefold() for own in types],
        [(a.casefold(), b.casefold(), None, None) for a, b in names],
        rows if len(rows) > 1 else (),
    )
