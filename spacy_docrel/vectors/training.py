"""Training word vectors on plain text."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from ..document.words import word_keys
from ..errors import DocRelError

_MIN_COUNT = 3


class _EachEpoch(CallbackAny2Vec):
    def __init__(self, notify: Callable[[], object]) -> None:
        self.notify = notify

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.notify()


def train_vectors(
    paragraphs: Iterable[str],
    *,
    width: int,
    max_words: int,
    epochs: int,
    threads: int,
    seed: int,
    on_epoch: Callable[[], object],
) -> KeyedVectors:
    """Train skip-gram word2vec on the words as the encoder reads them."""
    model = Word2Vec(
        vector_size=width,
        sg=1,
        window=8,
        sample=1e-4,
        min_count=_MIN_COUNT,
        max_final_vocab=max_words,
        workers=threads,
        seed=seed,
    )
    # From a file, gensim trains outside Python's lock, and the text is split only once.
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "words.txt")
        with corpus.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(keys) + "\n" for keys in map(word_keys, paragraphs) if keys)
        model.build_vocab(corpus_file=str(corpus))
        if len(model.wv) < 2:
            raise DocRelError(
                f"Fewer than two words occur {_MIN_COUNT} times and fit in --max-words. "
                "Give more text: useful vectors take millions of words."
            )
        model.train(
            corpus_file=str(corpus),
            total_words=model.corpus_total_words,
            total_examples=model.corpus_count,
            epochs=epochs,
            callbacks=[_EachEpoch(on_epoch)],
        )
    return model.wv
