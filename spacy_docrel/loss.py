"""The training objective, on `(n_pairs, n_labels)` logits and targets from zero to one."""

import numpy as np

from .errors import DocRelError


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def mean_loss(logits: np.ndarray, targets: np.ndarray, n_docs: int) -> tuple[float, np.ndarray]:
    loss, gradient = relation_loss(logits, targets)
    if not np.isfinite(loss):
        raise DocRelError("The loss of the relations is not a number. Lower the learning rate.")
    return loss / n_docs, gradient / n_docs


def relation_loss(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the summed loss and its gradient.

    Each label is a decision of its own, so a pair may have several. On related pairs the labels
    also compete, which teaches the choice between them even where the link itself is in doubt.
    """
    loss = (np.logaddexp(0, logits) - targets * logits).sum()
    gradient = sigmoid(logits) - targets

    related = targets.max(axis=1, initial=0) > 0.5
    shares = targets[related] / targets[related].sum(axis=1, keepdims=True)
    log_softmax = logits[related] - np.logaddexp.reduce(logits[related], axis=1, keepdims=True)
    loss -= (shares * log_softmax).sum()
    gradient[related] += np.exp(log_softmax) - shares
    return float(loss), gradient
