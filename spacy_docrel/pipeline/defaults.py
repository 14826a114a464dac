"""What a pipeline is built and trained with, unless a config says otherwise.

The factories, `docrel init` and the files in `configs/` all take their values from here.
"""

from typing import Any

Block = dict[str, Any]

PRETRAINED_ENCODER: Block = {"@architectures": "spacy_docrel.PretrainedBiLSTM.v1"}
# For words that the pretrained one does not know well: other languages, and lab protocols.
FRESH_ENCODER: Block = {
    "@architectures": "spacy_docrel.BiLSTM.v1",
    "spelling_width": 64,
    "type_width": 32,
    "width": 256,
}
# DeBERTaV3 with 22 million weights in its layers, after training on entailment.
GENERAL_TRANSFORMER = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
_GRAPH: Block = {"@architectures": "spacy_docrel.SalientGraph.v1", "encoder": PRETRAINED_ENCODER}
# By what the relations are between. Single mentions make no graph that is worth its cost.
RELATION_MODELS: dict[str, Block] = {
    "entity": _GRAPH,
    "mention": _GRAPH | {"walk_steps": 0},
    "protocol": {"@architectures": "spacy_docrel.FastContextAware.v1", "encoder": FRESH_ENCODER},
}
# For a bundle's network that is to relate single mentions. A small corpus cannot teach it this.
FOR_MENTIONS: Block = {"walk_steps": 0, "head_reader_width": 128}
NER_MODEL: Block = {
    "@architectures": "spacy_docrel.SpanFinder.v1",
    "encoder": PRETRAINED_ENCODER | {"word_dropout": 0.03, "adversarial": 0.0},
}
NER_THRESHOLD = 0.4

DROPOUT, TRANSFORMER_DROPOUT = 0.2, 0.1
OPTIMIZER: Block = {
    "@optimizers": "Adam.v1",
    "learn_rate": 0.002,
    "L2": 0.05,
    "grad_clip": 0.0,
    "use_averages": True,
}
# Protocols repeat themselves, and a model overfits them within a few epochs.
PROTOCOL_OPTIMIZER: Block = {"L2": 0.3}
SMALL_CORPUS_NOISE: Block = {"word_dropout": 0.1, "mention_dropout": 0.2, "adversarial": 0.02}
# A large corpus has no time for the adversarial pass, but its names too are learned by heart.
LARGE_CORPUS_NOISE: Block = {"word_dropout": 0.05, "mention_dropout": 0.2}
FINE_TUNING_OPTIMIZER: Block = {"learn_rate": 0.001}
LARGE_CORPUS_OPTIMIZER: Block = {
    "@optimizers": "spacy_docrel.Muon.v1",
    "learn_rate": 0.001,
    "L2": 0.05,
}
TRANSFORMER_OPTIMIZER: Block = {
    "learn_rate": 0.001,
    "L2": 0.01,
    "grad_clip": 1.0,
    "use_averages": False,
}
# A narrow transformer bears a higher rate.
GENERAL_TRANSFORMER_OPTIMIZER: Block = {"learn_rate": 0.0015}
# A model that knows its labels from their descriptions has only to be corrected.
DESCRIBED_OPTIMIZER: Block = {
    "learn_rate": 4e-5,
    "L2": 0.0,
    "grad_clip": 1.0,
    "use_averages": False,
}
