"""A short training config for a plan. What it leaves out has spaCy's or our default."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from .plan import Plan

Block = dict[str, Any]

_WORDS_PER_STEP = {"entity": 1_800, "mention": 500}
_GPU_BATCH_GAIN = 4
# An epoch of a small corpus is only a few steps, and the optimizer needs some hundreds.
_MIN_STEPS_PER_EPOCH = 8
_EVALUATIONS_OF_PATIENCE = 3


@dataclass(frozen=True)
class Wishes:
    """What the data cannot tell."""

    train: str | None = None
    dev: str | None = None
    lang: str | None = None
    ner: bool = False
    gpu: bool = False
    vectors: str | None = None
    transformer: str | None = None


class _Variable(str):
    """A reference to another setting, which stands without quotes."""


def config_text(plan: Plan, wishes: Wishes) -> str:
    links_names = wishes.ner and plan.has_ids
    pipeline = ["ner"] * wishes.ner + ["dictionary_linker"] * links_names + ["doc_relation"]
    lang = wishes.lang or ("en" if plan.is_english else "xx")
    components = {
        "ner": _ner(plan, wishes),
        "dictionary_linker": {"factory": "dictionary_linker"},
        "doc_relation": _relations(plan, wishes),
    }
    config: dict[str, Block] = {
        "paths": {"train": wishes.train, "dev": wishes.dev},
        "system": {"seed": 0, "gpu_allocator": "pytorch"},
        "nlp": {"lang": lang, "pipeline": pipeline, "batch_size": 128},
        "components": {name: components[name] for name in pipeline},
        "training": _training(plan, wishes),
        "initialize": {"components": {"doc_relation": {"dev": _Variable("${paths.dev}")}}},
    }
    return "\n".join(_section(name, block) for name, block in config.items())


def uses_pretrained_encoder(plan: Plan, wishes: Wishes) -> bool:
    return plan.is_english and wishes.lang in (None, "en") and not wishes.vectors


def _relations(plan: Plan, wishes: Wishes) -> Block:
    reading = plan.reading
    settings = {
        "grouping": reading.grouping,
        "segmentation": reading.segmentation,
        "max_distance": plan.max_distance,
        "exclusive": plan.exclusive,
        **({"symmetric": sorted(reading.symmetric)} if reading.symmetric else {}),
    }
    name = "SalientGraph" if reading.grouping == "entity" else "FastContextAware"
    model: Block = {"@architectures": f"spacy_docrel.{name}.v1"}
    if wishes.transformer:
        encoder = {"@architectures": "spacy_docrel.Transformer.v1", "name": wishes.transformer}
        model |= {"learn_rate_scale": 20, "encoder": encoder}
    else:
        model["encoder"] = _encoder(plan, wishes)
    return {"factory": "doc_relation", **settings, "model": model}


def _encoder(plan: Plan, wishes: Wishes) -> Block:
    if uses_pretrained_encoder(plan, wishes):
        return {"@architectures": "spacy_docrel.PretrainedBiLSTM.v1"}
    return {
        "@architectures": "spacy_docrel.BiLSTM.v1",
        "vectors": wishes.vectors,
        "spelling_width": 64,
        "type_width": 32,
        "width": 256,
    }


def _ner(plan: Plan, wishes: Wishes) -> Block:
    encoder = _encoder(plan, wishes)
    if uses_pretrained_encoder(plan, wishes):
        encoder |= {"word_dropout": 0.03, "adversarial": 0.0}
    model = {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "ner",
        "extra_state_tokens": False,
        "hidden_width": 64,
        "maxout_pieces": 2,
        "use_upper": True,
        "tok2vec": {
            "@architectures": "spacy_docrel.Tok2Vec.v1",
            "segmentation": plan.reading.segmentation,
            "encoder": encoder,
        },
    }
    return {"factory": "ner", "model": model}


def _training(plan: Plan, wishes: Wishes) -> Block:
    words = _WORDS_PER_STEP[plan.reading.grouping] * (_GPU_BATCH_GAIN if wishes.gpu else 1)
    most = plan.n_documents / _MIN_STEPS_PER_EPOCH
    size = int(np.clip(round(min(words / max(plan.words_per_document, 1), most)), 1, 64))
    every = int(np.clip(round(2 * plan.n_documents / size, -1), 50, 1_000))
    optimizer = {"learn_rate": 0.002, "L2": 0.05, "grad_clip": 0.0, "use_averages": True}
    if wishes.transformer:
        optimizer = {"learn_rate": 3e-5, "L2": 0.01, "grad_clip": 1.0, "use_averages": True}
    return {
        "seed": _Variable("${system.seed}"),
        "gpu_allocator": _Variable("${system.gpu_allocator}"),
        "dropout": 0.2,
        "patience": _EVALUATIONS_OF_PATIENCE * every,
        "max_steps": 20 * every,
        "eval_frequency": every,
        "batcher": {"@batchers": "spacy.batch_by_sequence.v1", "size": size, "get_length": None},
        "optimizer": {"@optimizers": "Adam.v1", **optimizer},
    }


def _section(name: str, block: Block) -> str:
    settings = [f"{k} = {_literal(v)}\n" for k, v in block.items() if not isinstance(v, dict)]
    inner = [_section(f"{name}.{k}", v) for k, v in block.items() if isinstance(v, dict)]
    return "\n".join([f"[{name}]\n" + "".join(settings), *inner])


def _literal(value: object) -> str:
    # A dollar in a label or a path is not a reference.
    return value if isinstance(value, _Variable) else json.dumps(value).replace("$", "\\u0024")
