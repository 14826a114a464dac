"""The training config for a plan. The settings that it leaves out have their defaults."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.language import DEFAULT_CONFIG_PATH
from spacy.util import load_config
from thinc.api import Config

from ..document.description import Description
from ..pipeline import defaults
from ..pipeline.defaults import Block
from ..pipeline.described import component_settings
from .plan import Plan

_GPU_BATCH_GAIN = 4
# An epoch of a small corpus is only a few steps, and the optimizer needs some hundreds.
_MIN_STEPS_PER_EPOCH = 8
_EVALUATIONS_OF_PATIENCE = 3
_MAX_EVALUATIONS = 20
_VERDICTS_PER_STEP, _DESCRIBED_EPOCHS = 6, 2


@dataclass(frozen=True)
class Options:
    """What the user chooses, since the data cannot tell."""

    train: str | None = None
    dev: str | None = None
    lang: str | None = None
    ner: bool = False
    gpu: bool = False
    vectors: str | None = None
    transformer: str | None = None
    # The description to fine-tune, and the folder and the components that find its entities.
    description: Description | None = None
    entities: tuple[str, Sequence[str]] = ("", ())


def make_config(plan: Plan, options: Options) -> Config:
    links_names = options.ner and plan.has_kb_ids
    folder, finders = options.entities
    trained = ["ner"] * options.ner + ["dictionary_linker"] * links_names + ["doc_relation"]
    pipeline = [*finders, *trained]
    components = {
        "ner": _ner(plan, options),
        "dictionary_linker": {"factory": "dictionary_linker"},
        "doc_relation": _relations(plan, options),
    } | {name: {"source": folder} for name in finders}
    config = {
        "paths": {"train": options.train, "dev": options.dev},
        "system": {"seed": 0, "gpu_allocator": "pytorch"},
        "nlp": {"lang": language_of(plan, options), "pipeline": pipeline, "batch_size": 128},
        "components": {name: components[name] for name in pipeline},
        "training": _training(plan, options) | {"frozen_components": list(finders)},
        "initialize": {
            # Verdicts on a model's own predictions say nothing of where its threshold should be.
            "components": {} if options.description else {"doc_relation": {"dev": "${paths.dev}"}},
            "after_init": {"@callbacks": "spacy_docrel.resume_sourced.v1"},
        },
    }
    # `spacy debug config` wants spaCy's own settings spelled out.
    return load_config(DEFAULT_CONFIG_PATH).merge(Config(config, is_interpolated=False))


def language_of(plan: Plan, options: Options) -> str:
    return options.lang or ("en" if plan.is_english or options.entities[1] else "xx")


def uses_bundled_vectors(plan: Plan, options: Options) -> bool:
    return plan.is_english and options.lang in (None, "en") and not options.vectors


def _relations(plan: Plan, options: Options) -> Block:
    if options.description:
        return {"factory": "doc_relation", **component_settings(options.description)}
    reader = plan.reader
    settings = {
        "grouping": reader.grouping,
        "segmentation": reader.segmentation,
        "max_distance": plan.max_distance,
        "exclusive": plan.exclusive,
        **({"symmetric": sorted(reader.symmetric)} if reader.symmetric else {}),
    }
    model = defaults.RELATION_MODELS[reader.grouping]
    if options.transformer:
        encoder = {"@architectures": "spacy_docrel.Transformer.v2", "name": options.transformer}
        model = model | {"encoder": encoder}
    elif not uses_bundled_vectors(plan, options):
        model = model | {"encoder": defaults.FRESH_ENCODER | {"vectors": options.vectors}}
    elif plan.is_protocol:
        model = model | {"encoder": defaults.FRESH_ENCODER}
    return {"factory": "doc_relation", **settings, "model": model}


def _ner(plan: Plan, options: Options) -> Block:
    model = defaults.NER_MODEL
    if not uses_bundled_vectors(plan, options):
        model = model | {"encoder": defaults.FRESH_ENCODER | {"vectors": options.vectors}}
    return {"factory": "word_ner", "segmentation": plan.reader.segmentation, "model": model}


def _training(plan: Plan, options: Options) -> Block:
    words = defaults.WORDS_PER_STEP[plan.reader.grouping] * (_GPU_BATCH_GAIN if options.gpu else 1)
    most = plan.n_documents / _MIN_STEPS_PER_EPOCH
    size = int(np.clip(round(min(words / max(plan.words_per_document, 1), most)), 1, 64))
    every = int(np.clip(round(2 * plan.n_documents / size, -1), 50, 1_000))
    optimizer = defaults.OPTIMIZER
    if options.description:
        optimizer = optimizer | defaults.DESCRIBED_OPTIMIZER
        size = int(np.clip(_VERDICTS_PER_STEP / plan.relations_per_document, 1, most // 1 or 1))
        # So few verdicts cannot choose among steps, and so the last one is kept.
        every = max(_DESCRIBED_EPOCHS * plan.n_documents // size, 1)
    elif options.transformer:
        optimizer = optimizer | defaults.TRANSFORMER_OPTIMIZER
    elif plan.is_protocol:
        optimizer = optimizer | defaults.PROTOCOL_OPTIMIZER
    return {
        "seed": "${system.seed}",
        "gpu_allocator": "${system.gpu_allocator}",
        "dropout": defaults.DROPOUT,
        "patience": _EVALUATIONS_OF_PATIENCE * every,
        "max_steps": every if options.description else _MAX_EVALUATIONS * every,
        "eval_frequency": every,
        "batcher": {"@batchers": "spacy.batch_by_sequence.v1", "size": size, "get_length": None},
        "optimizer": optimizer,
    }
