"""The training objectives. Targets are from zero to one, or NaN if unknown. Losses are summed."""

import torch
from torch import Tensor
from torch.nn import functional

_IMPOSSIBLE = -1e4


def relation_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Both are `(n_pairs, n_labels)`.

    Each label is a decision of its own, so a pair may have several. On related pairs the labels
    also compete, which teaches the choice between them even where the relation is in doubt.
    """
    related = (targets > 0.5).any(1)
    shares = functional.normalize(targets[related].nan_to_num(), p=1)
    choices = logits[related].masked_fill(targets[related].isnan(), _IMPOSSIBLE)
    return decision_loss(logits, targets) + functional.cross_entropy(
        choices, shares, reduction="sum"
    )


def decision_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Each logit is a decision of its own."""
    is_known = (~targets.isnan()).to(logits)
    return functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), is_known, reduction="sum"
    )


def span_targets(spans: Tensor, gold: Tensor, n_words: int, n_labels: int) -> Tensor:
    """Return the targets of the words, and then of the `(n_spans, 2)` spans.
    `gold` is `(n, 3)`: the first word, one past the last, and the label of each mention."""
    first, end, label = gold.unbind(1)
    changes = torch.zeros(n_words + 1, n_labels, device=gold.device)
    changes.index_put_((first, label), changes.new_tensor(1.0), accumulate=True)
    changes.index_put_((end, label), changes.new_tensor(-1.0), accumulate=True)
    codes = (spans[:, :1] * (n_words + 1) + spans[:, 1:]) * n_labels
    codes = codes + torch.arange(n_labels, device=gold.device)
    is_gold = torch.isin(codes, (first * (n_words + 1) + end) * n_labels + label)
    return torch.cat([changes.cumsum(0)[:-1] > 0, is_gold]).float()
