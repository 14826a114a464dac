"""What a new model starts from: the pretrained weights that know most about its kind of text."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from ..pipeline import bundles, defaults
from ..pipeline.defaults import Block
from ..pipeline.starting_points import bundled_model
from .plan import Plan

_BIOMED = "biomed"
_SMALL_CORPUS_WORDS = 300_000
_MIN_NAMES_PER_WORD = 0.02


@dataclass(frozen=True)
class Start:
    reason: str
    relations: Block
    ner_encoder: Block
    # In training, on two cores of a laptop. It is not known for a transformer that the user names.
    words_per_second: int | None
    optimizer: Block
    # A transformer trains for a fixed number of steps, at a rate that rises and then falls.
    is_transformer: bool = False
    # The bundled pipeline whose relation network it takes over.
    bundle: str | None = None


def choose_start(
    plan: Plan, *, is_english: bool, vectors: str | None, transformer: str | None, small: bool
) -> Start:
    if transformer:
        return _transformer(plan, transformer, f"It starts from {transformer}, as you asked.", None)
    if vectors or not is_english:
        reason = (
            "It starts from your word vectors."
            if vectors
            else "The text is not English, so words are learned from scratch. --vectors would help."
        )
        return _small(plan, defaults.FRESH_ENCODER | {"vectors": vectors}, reason)
    if plan.is_protocol:
        reason = "The text reads like protocols, so it starts from word vectors and spellings."
        return _small(plan, defaults.FRESH_ENCODER, reason, defaults.NER_MODEL["encoder"])
    if _is_biomedical(plan.excerpts):
        return _from_biomed(plan)
    if not small and find_spec("transformers"):
        name = defaults.GENERAL_TRANSFORMER
        reason = f"The text is general English, so it starts from {name}, which training downloads."
        reason += " With --small it would be several times as quick, and often less accurate."
        return _transformer(plan, name, reason, 300)
    reason = "It starts from the bundled encoder, which is quick, but learned from biomedical text."
    if not small:
        reason += " For a general one, install the `transformers` extra and run this again."
    return _small(plan, defaults.PRETRAINED_ENCODER, reason, defaults.NER_MODEL["encoder"])


def _is_biomedical(texts: Sequence[str]) -> bool:
    """Ask the NER of `biomed` how many of the words name a chemical, a disease or a gene."""
    docs = list(bundles.load(_BIOMED, exclude=("linker", "doc_relation")).pipe(texts))
    n_names = sum(span.label_ in ("Chemical", "Disease", "Gene") for d in docs for span in d.ents)
    return n_names >= _MIN_NAMES_PER_WORD * max(sum(map(len, docs)), 1)


def _from_biomed(plan: Plan) -> Start:
    reason = f"The text is biomedical, so it starts from the encoder and network of {_BIOMED}."
    model = bundled_model(_BIOMED)
    if plan.n_documents * plan.words_per_document < _SMALL_CORPUS_WORDS:
        changes, noise, speed = {}, defaults.SMALL_CORPUS_NOISE, 2_500
        optimizer = defaults.OPTIMIZER | defaults.FINE_TUNING_OPTIMIZER
    else:
        changes = defaults.FOR_MENTIONS if plan.reader.grouping == "mention" else {}
        noise, optimizer, speed = (
            defaults.LARGE_CORPUS_NOISE,
            defaults.LARGE_CORPUS_OPTIMIZER,
            5_000,
        )
    relations = model | changes | {"encoder": model["encoder"] | noise}
    return Start(reason, relations, model["encoder"], speed, optimizer, bundle=_BIOMED)


def _small(plan: Plan, encoder: Block, reason: str, ner_encoder: Block | None = None) -> Start:
    optimizer = defaults.OPTIMIZER | (defaults.PROTOCOL_OPTIMIZER if plan.is_protocol else {})
    return Start(reason, _network(plan, encoder), ner_encoder or encoder, 5_000, optimizer)


def _transformer(plan: Plan, name: str, reason: str, words_per_second: int | None) -> Start:
    encoder = {"@architectures": "spacy_docrel.MarkedTransformer.v1", "name": name}
    optimizer = defaults.OPTIMIZER | defaults.TRANSFORMER_OPTIMIZER
    if name == defaults.GENERAL_TRANSFORMER:
        optimizer |= defaults.GENERAL_TRANSFORMER_OPTIMIZER
    return Start(reason, _network(plan, encoder), encoder, words_per_second, optimizer, True)


def _network(plan: Plan, encoder: Block) -> Block:
    kind = "protocol" if plan.is_protocol else plan.reader.grouping
    return defaults.RELATION_MODELS[kind] | {"encoder": encoder}
