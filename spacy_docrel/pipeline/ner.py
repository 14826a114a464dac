"""The `word_ner` component: NER on the same plain words that the relations are read from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer, set_dropout_rate

from ..architectures.needs import at_declared_rates, needs_of
from ..architectures.relabel import relabel
from ..architectures.shim import shim_of
from ..architectures.span_finder import FoundSpans
from ..document.annotation import Mention
from ..document.content import Content
from ..document.coverage import EVERYTHING
from ..document.mentions import find_mentions, has_mentions
from ..document.reader import marked_starts
from ..document.recent import text_of
from ..document.sentences import Segmentation
from ..document.storage import load_coverage, mark_entities_as_predicted
from ..document.tokens import add_ents
from ..errors import DocRelError
from ..features.batching import Batch, group_by_size
from ..features.instances import Instance, words_only
from ..features.schema import Schema
from ..features.targets import gold_spans
from ..nn.loss import decision_loss, span_targets
from .decoding import best_mentions
from .defaults import NER_MODEL, NER_THRESHOLD
from .gradients import loss_and_gradient

# A longer text is read in pieces, which bounds the memory.
_MAX_SENTENCES = 100
# spaCy's encoders learn their sizes from some Docs.
_N_SAMPLES = 10


@Language.factory(
    "word_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": NER_MODEL,
        "segmentation": "sentences",
        "threshold": NER_THRESHOLD,
        "scorer": {"@scorers": "spacy.ner_scorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_word_ner(
    nlp: Language,
    name: str,
    model: Model,
    segmentation: Segmentation,
    threshold: float,
    scorer: Callable[..., dict[str, Any]] | None,
) -> "WordNer":
    return WordNer(nlp, model, name, segmentation, threshold, scorer)


class WordNer(TrainablePipe):
    """Fills `doc.ents`, whatever the tokenizer. Entities that a Doc already has are kept."""

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        segmentation: Segmentation,
        threshold: float,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.vocab, self.model, self.name, self.scorer = nlp.vocab, model, name, scorer
        self.segmentation, self.threshold = segmentation, threshold
        self.cfg: dict[str, Any] = {"labels": []}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    def predict(self, docs: Iterable[Doc]) -> list[dict[Mention, float]]:
        """Return the mentions of each Doc, with their scores. The Doc is left as it is."""
        if shim_of(self.model).module is None:
            raise DocRelError(f"{self.name!r} is not trained. Train it with `spacy train`.")
        docs = list(docs)
        pieces = [(number, own) for number, doc in enumerate(docs) for own in self._pieces(doc)]
        found: list[dict[Mention, float]] = [{} for _ in docs]
        for positions in _groups([piece for _, piece in pieces]):
            batch = self._batch([pieces[position][1] for position in positions])
            places = [instance.word_places for instance in batch.instances]
            best = best_mentions(self.model.predict(batch), places, self.labels, self.threshold)
            for position, own in zip(positions, best, strict=True):
                found[pieces[position][0]] |= own
        return [dict(sorted(own.items())) for own in found]

    def set_annotations(
        self, docs: Iterable[Doc], mentions: Iterable[dict[Mention, float]]
    ) -> None:
        """Store what `predict` returned."""
        for doc, own in zip(docs, mentions, strict=True):
            add_ents(doc, list(own))
            mark_entities_as_predicted(doc, own)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the examples whose entities are annotated, and add the loss to `losses`."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "WordNer.update")
        pieces = [(e, piece) for e in examples for piece in self._pieces(e.predicted)]
        groups = _groups([piece for _, piece in pieces])
        # A listener has to answer for all the Docs that its upstream saw, at once.
        if groups and needs_of(self.model.layers[0]).reads_tokens:
            groups = [list(range(len(pieces)))]
        set_dropout_rate(self.model, drop)
        for positions in groups:
            batch = self._batch([pieces[position][1] for position in positions])
            found, backprop = self.model.begin_update(batch)
            loss, d_logits = self.get_loss([pieces[p][0] for p in positions], (batch, found))
            backprop(d_logits)
            losses[self.name] += loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: tuple[Batch, FoundSpans]
    ) -> tuple[float, np.ndarray]:
        """Return the mean loss and its gradient. The batch has an instance for each example."""
        batch, found = scores
        examples, gold, n_words = list(examples), [], 0
        for example, instance in zip(examples, batch.instances, strict=True):
            own = gold_spans(instance, find_mentions(example.reference), self.labels)
            gold.append(own + [n_words, n_words, 0])
            n_words += len(instance.words)
        spans, mentions = map(torch.as_tensor, (found.spans, np.concatenate(gold)))
        targets = span_targets(spans, mentions, n_words, len(self.labels))
        is_known = self._annotated(examples, batch, found.spans)
        targets[torch.as_tensor(~is_known) & (targets == 0)] = torch.nan
        return loss_and_gradient(decision_loss, found.logits, targets, len(gold))

    def finish_update(self, sgd: Optimizer) -> None:
        """Change the weights."""
        self.model.finish_update(at_declared_rates(self.model, sgd))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Build the model for the labels of the examples, and any that were added."""
        validate_get_examples(get_examples, "WordNer.initialize")
        found = {m.label for example in get_examples() for m in find_mentions(example.reference)}
        self.cfg["labels"] = sorted({*self.labels, *found})
        if not self.labels:
            raise DocRelError(f"The training data has no entities for {self.name!r} to learn.")
        sample = islice(get_examples(), _N_SAMPLES)
        self.model.initialize(X=self._batch([self._pieces(own.predicted)[0] for own in sample]))

    def add_label(self, label: str) -> int:
        """Add an entity label, before training or after it. Return 1 if it is new, and else 0."""
        if label in self.labels:
            return 0
        old, self.cfg["labels"] = self.labels, [*self.labels, label]
        if shim_of(self.model).module is not None:
            relabel(self.model, Schema(old, ["none"]), Schema(self.labels, ["none"]))
        return 1

    def _pieces(self, doc: Doc) -> list[Instance]:
        content = Content(text_of(doc), (), self.segmentation, marked_starts(doc))
        whole = replace(words_only(content, _MAX_SENTENCES), doc=doc)
        n_sentences = len(whole.sentence_lengths)
        if n_sentences <= _MAX_SENTENCES:
            return [whole]
        starts = range(0, n_sentences, _MAX_SENTENCES)
        return [whole.excerpt(n, min(n + _MAX_SENTENCES, n_sentences))[0] for n in starts]

    def _batch(self, instances: Sequence[Instance]) -> Batch:
        return Batch(instances, n_entity_types=1, n_labels=len(self.labels))

    def _annotated(
        self, examples: Sequence[Example], batch: Batch, spans: np.ndarray
    ) -> np.ndarray:
        """For each word and then each span, tell which labels were looked for there."""
        words = np.concatenate([instance.word_places for instance in batch.instances])
        owner = np.arange(len(examples)).repeat([len(own.words) for own in batch.instances])
        first, last = spans[:, 0], spans[:, 1] - 1
        ends = np.stack([words[first, 0], words[last, 1]], axis=1)
        places, owner = np.concatenate([words, ends]), np.concatenate([owner, owner[first]])
        is_known = np.ones((len(places), len(self.labels)), dtype=bool)
        for number, example in enumerate(examples):
            if not has_mentions(example.reference):
                is_known[owner == number] = False
            elif (coverage := load_coverage(example.reference)) != EVERYTHING:
                is_known[owner == number] = coverage.has_spans(places[owner == number], self.labels)
        return is_known


def _groups(pieces: Sequence[Instance]) -> list[list[int]]:
    """Return the positions of the pieces that have words, in batches."""
    return list(group_by_size({n: len(own.words) for n, own in enumerate(pieces) if own.words}))
