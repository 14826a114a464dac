"""The training objective, on `(n_pairs, n_labels)` logits and targets of zero or one."""

import numpy as np


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def relation_loss(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the summed loss and its gradient.

    Each label is a decision of its own, so a pair may have several. On related pairs the labels
    also compete, which teaches the choice between them even where the link itself is in doubt.
    """
    loss = (np.logaddexp(0, logits) - targets * logits).sum()
    gradient = sigmoid(logits) - targets

    related = targets.any(axis=1)
    shares = targets[related] / targets[related].sum(axis=1, keepdims=True)
    log_softmax = logits[related] - np.logaddexp.reduce(logits[related], axis=1, keepdims=True)
    loss -= (shares * log_softmax).sum()
    gradient[related] += np.exp(log_softmax) - shares
    return float(loss), gradient
