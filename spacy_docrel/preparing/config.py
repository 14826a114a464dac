"""The training config for a plan. The settings that it leaves out have their defaults."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spacy.language import DEFAULT_CONFIG_PATH
from spacy.util import load_config
from thinc.api import Config

from ..architectures.marked_transformer import LEARN_RATE_SCALE
from ..architectures.transformer import FULL_PRECISION
from ..document.description import Description
from ..pipeline import defaults
from ..pipeline.defaults import Block
from ..pipeline.described import component_settings
from . import schedule
from .plan import Plan
from .starts import Start, choose_start

_WARMUP_SHARE = 0.075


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
    small: bool = False
    # The description to fine-tune, and the folder and the components that find its entities.
    description: Description | None = None
    entities: tuple[str, Sequence[str]] = ("", ())


@dataclass(frozen=True)
class Recipe:
    plan: Plan
    options: Options

    @property
    def language(self) -> str:
        is_english = self.plan.is_english or self.options.entities[1]
        return self.options.lang or ("en" if is_english else "xx")

    @cached_property
    def start(self) -> Start:
        options = self.options
        is_english = self.plan.is_english and options.lang in (None, "en")
        return choose_start(
            self.plan,
            is_english=is_english,
            vectors=options.vectors,
            transformer=options.transformer,
            small=options.small,
        )

    @cached_property
    def schedule(self) -> schedule.Schedule:
        if self.options.description:
            return schedule.for_a_review(self.plan)
        choose = (
            schedule.of_fixed_length if self.start.is_transformer else schedule.until_dev_stalls
        )
        return choose(self.plan, self.options.gpu)

    @property
    def minutes(self) -> float | None:
        """About how long training takes on two cores."""
        if self.options.description or not (speed := self.start.words_per_second):
            return None
        steps, size = self.schedule.likely_steps(self.plan.n_documents), self.schedule.batch_size
        return steps * size * self.plan.words_per_document * (1 + self.options.ner) / speed / 60

    def config(self) -> Config:
        options, components = self.options, self._components()
        # Verdicts on a model's own predictions say nothing of where its threshold should be.
        start: Block = {} if options.description else {"dev": "${paths.dev}"}
        start |= {"start_from": self.start.bundle} if start and self.start.bundle else {}
        config = {
            "paths": {"train": options.train, "dev": options.dev},
            "system": {"seed": 0, "gpu_allocator": "pytorch"},
            "nlp": {"lang": self.language, "pipeline": list(components), "batch_size": 128},
            "components": components,
            "training": self._training([name for name in _FINDERS if name in components]),
            "initialize": {
                "components": {"doc_relation": start} if start else {},
                "after_init": {"@callbacks": "spacy_docrel.resume_sourced.v1"},
            },
        }
        # `spacy debug config` wants spaCy's own settings spelled out.
        return load_config(DEFAULT_CONFIG_PATH).merge(Config(config, is_interpolated=False))

    @property
    def _shares_transformer(self) -> bool:
        return bool(self.options.transformer and self.options.ner)

    @property
    def _listening(self) -> Block:
        """What a model needs in order to read through the shared transformer, if there is one."""
        settings = {"encoder": _LISTENER, "learn_rate_scale": round(1 / LEARN_RATE_SCALE)}
        return settings if self._shares_transformer else {}

    def _components(self) -> dict[str, Block]:
        folder, sourced = self.options.entities
        components: dict[str, Block] = {name: {"source": folder} for name in sourced}
        if self._shares_transformer:
            components["transformer"] = _transformer(str(self.options.transformer))
        if self.options.ner:
            model = defaults.NER_MODEL | {"encoder": self.start.ner_encoder} | self._listening
            segmentation = self.plan.reader.segmentation
            components["ner"] = {
                "factory": "word_ner",
                "segmentation": segmentation,
                "model": model,
            }
        if self.options.ner and self.plan.has_kb_ids:
            components["dictionary_linker"] = {"factory": "dictionary_linker"}
        return components | {"doc_relation": {"factory": "doc_relation", **self._relations()}}

    def _relations(self) -> Block:
        if self.options.description:
            return component_settings(self.options.description)
        reader, model = self.plan.reader, self.start.relations | self._listening
        return {
            "grouping": reader.grouping,
            "segmentation": reader.segmentation,
            "max_distance": self.plan.max_distance,
            "exclusive": self.plan.exclusive,
            **({"symmetric": sorted(reader.symmetric)} if reader.symmetric else {}),
            **({"label_map": reader.label_map} if reader.label_map else {}),
            **({"use_gold_ents": False} if self.options.ner else {}),
            "model": model,
        }

    def _training(self, finders: list[str]) -> Block:
        is_transformer = self.start.is_transformer and not self.options.description
        return {
            "seed": "${system.seed}",
            "gpu_allocator": "${system.gpu_allocator}",
            "dropout": defaults.TRANSFORMER_DROPOUT if is_transformer else defaults.DROPOUT,
            "patience": self.schedule.patience,
            "max_steps": self.schedule.max_steps,
            "eval_frequency": self.schedule.eval_frequency,
            "frozen_components": list(self.options.entities[1]),
            "annotating_components": finders if self.options.ner else [],
            "batcher": {
                "@batchers": "spacy.batch_by_sequence.v1",
                "size": self.schedule.batch_size,
                "get_length": None,
            },
            "optimizer": self._optimizer(),
        }

    def _optimizer(self) -> Block:
        if self.options.description:
            return defaults.OPTIMIZER | defaults.DESCRIBED_OPTIMIZER
        optimizer = self.start.optimizer
        if not self.start.is_transformer:
            return optimizer
        # A transformer that others listen to learns at the optimizer's own rate.
        share = LEARN_RATE_SCALE if self._shares_transformer else 1
        rate = {
            "@schedules": "warmup_linear.v1",
            "initial_rate": round(share * optimizer["learn_rate"], 9),
            "warmup_steps": round(_WARMUP_SHARE * self.schedule.max_steps),
            "total_steps": self.schedule.max_steps,
        }
        return optimizer | {"learn_rate": rate}


# Unless the transformer annotates too, the NER that listens to it predicts from zeros.
_FINDERS = ("transformer", "ner", "dictionary_linker")
_LISTENER: Block = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}


def _transformer(name: str) -> Block:
    spans = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 128, "stride": 96}
    transformer = {
        "@architectures": "spacy-transformers.TransformerModel.v3",
        "name": name,
        "get_spans": spans,
        "transformer_config": FULL_PRECISION,
    }
    return {"factory": "transformer", "model": transformer}
