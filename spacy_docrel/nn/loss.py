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


def span_targets(
    spans: Tensor, gold: Tensor, n_words: int, n_labels: int, chances: Tensor | None = None
) -> Tensor:
    """Return the targets of the words, and then of the `(n_spans, 2)` spans.

    `gold` is `(n, 3)`: the first word, one past the last, and the label of each mention. They are
    certain unless they have `chances`, and those of a mention that is listed twice add up.
    """
    first, end, label = gold.unbind(1)
    chances = torch.ones(len(gold), device=gold.device) if chances is None else chances
    changes = chances.new_zeros(n_words + 1, n_labels)
    changes.index_put_((first, label), chances, accumulate=True)
    changes.index_put_((end, label), -chances, accumulate=True)
    starts, ends = torch.cat([gold[:, :2], spans]).unbind(1)
    places, place = (starts * (n_words + 1) + ends).unique(return_inverse=True)
    table = chances.new_zeros(len(places), n_labels)
    table.index_put_((place[: len(gold)], label), chances, accumulate=True)
    return torch.cat([changes.cumsum(0)[:-1], table[place[len(gold) :]]]).clamp(0, 1)
