"""Write configs/: what `docrel init` gives for a kind of data, and what each experiment changes."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from thinc.api import Config

from spacy_docrel.document.reader import DocReader
from spacy_docrel.preparing.config import Options, Recipe
from spacy_docrel.preparing.plan import Plan

from .command import run
from .corpora import ROOT

_RELATIONS = "components.doc_relation"
_BILSTM = {"@architectures": "spacy_docrel.BiLSTM.v1"}
_BIORED_LABELS = [
    *("Association", "Bind", "Comparison", "Conversion", "Cotreatment", "Drug_Interaction"),
    *("Negative_Correlation", "Positive_Correlation"),
]

# The sizes are about those of CDR's and of WLP's training sets.
_ABSTRACTS = Plan(DocReader(), None, False, 500, 230, True, True, relations_per_document=2)
_PROTOCOLS = Plan(
    DocReader(grouping="mention", segmentation="lines"), 8, False, 400, 270, False, True, 70
)


class Variant(NamedTuple):
    purpose: str
    plan: Plan
    changes: dict[str, Any] = {}
    options: Options = Options(small=True)


def _sentence_model(name: str) -> dict[str, Any]:
    encoder = _BILSTM | {"depth": 0, "embedding_dropout": 0.1, "word_dropout": 0.0}
    return {
        f"{_RELATIONS}.max_distance": 0,
        f"{_RELATIONS}.model": {"@architectures": f"spacy_docrel.{name}.v1", "encoder": encoder},
        "training.dropout": 0.1,
        "training.batcher.size": 1,
        "training.optimizer.learn_rate": 0.003,
        "training.optimizer.L2": 0.0,
        "training.optimizer.grad_clip": 0.15,
    }


VARIANTS = {
    "document_graph": Variant(
        "For entity-level data, where all mentions of a thing are one entity.",
        _ABSTRACTS,
    ),
    "fast_context_aware": Variant(
        "The default for protocols, where a line is a step and two tubes are two things.",
        _PROTOCOLS,
    ),
    "biored": Variant(
        "For BioRED, whose relations have no direction, and one label each.",
        replace(_ABSTRACTS, reader=DocReader(symmetric=_BIORED_LABELS), exclusive=True),
    ),
    "gda": Variant(
        "For GDA. Its 23,000 training abstracts call for one pass over each batch.",
        replace(_ABSTRACTS, n_documents=23_000),
        {f"{_RELATIONS}.model.encoder.adversarial": 0.0},
    ),
    "transformer": Variant(
        "The graph on a biomedical BERT, for a GPU. It needs the transformers extra.",
        _ABSTRACTS,
        options=Options(transformer="microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract"),
    ),
    "document_graph_paper": Variant(
        "The document graph at its published size. With rgcn_layers = 0 it is EoG.",
        _ABSTRACTS,
        {
            f"{_RELATIONS}.model": {
                "@architectures": "spacy_docrel.DocumentGraph.v1",
                "aggregation": None,
                "residual": False,
                "walk_steps": 4,
                "encoder": _BILSTM
                | {"type_width": 0, "embedding_dropout": 0.5, "word_dropout": 0.0},
            },
            "training.dropout": 0.3,
            "training.patience": 1500,
            "training.max_steps": 10_000,
            "training.eval_frequency": 500,
            "training.batcher.size": 2,
            "training.optimizer.learn_rate": 0.0007,
            "training.optimizer.L2": 0.001,
            "training.optimizer.L2_is_weight_decay": False,
            "training.optimizer.grad_clip": 10.0,
        },
    ),
    "context_aware": Variant(
        "Context-Aware as published: one LSTM run for each pair, and relations within a line only.",
        _PROTOCOLS,
        _sentence_model("ContextAware"),
    ),
    "gp_gnn": Variant(
        "GP-GNN as published: one LSTM run for each pair, and relations within a line only.",
        _PROTOCOLS,
        _sentence_model("GPGNN"),
    ),
}


def text_of(variant: Variant) -> str:
    config = Recipe(variant.plan, variant.options).config()
    for name, value in variant.changes.items():
        *sections, key = name.split(".")
        block: Config = config
        for section in sections:
            block = block[section]
        block[key] = value
        if value is None:
            del block[key]
    header = f"# {variant.purpose}\n# Written by `python -m scripts.configs`.\n\n"
    return f"{header}{config.to_str(interpolate=False)}\n"


def main(folder: Path = ROOT / "configs") -> None:
    for name, variant in VARIANTS.items():
        (folder / f"{name}.cfg").write_text(text_of(variant), encoding="utf-8")


if __name__ == "__main__":
    run(main)
