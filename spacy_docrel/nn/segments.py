"""Operations on ragged data, kept flat: `owner` says which segment each row belongs to."""

import torch
from torch import Tensor
from torch.nn import functional


def starts_of(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def expand_ranges(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Return the range and the value, for each value of each range."""
    owner = torch.repeat_interleave(lengths)
    return owner, torch.arange(len(owner), device=owner.device) + (starts - starts_of(lengths))[
        owner
    ]


def rank_in_segment(owner: Tensor) -> Tensor:
    """Number the rows of each segment from zero. `owner` is sorted."""
    return torch.arange(len(owner), device=owner.device) - torch.searchsorted(owner, owner)


def segment_sum(rows: Tensor, owner: Tensor, n_segments: int) -> Tensor:
    return rows.new_zeros(n_segments, *rows.shape[1:]).index_add_(0, owner, rows)


def weighted_sum(table: Tensor, rows: Tensor, weights: Tensor, owner: Tensor, n: int) -> Tensor:
    """Sum `weights * table[rows]` in `n` segments, without gathering. `owner` is sorted."""
    starts = torch.searchsorted(owner, torch.arange(n, device=owner.device))
    return functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights)


def segment_mean(rows: Tensor, owner: Tensor, n_segments: int) -> Tensor:
    sizes = torch.bincount(owner, minlength=n_segments).clamp(min=1)
    return segment_sum(rows, owner, n_segments) / sizes[:, None]


def segment_max(rows: Tensor, owner: Tensor, n_segments: int) -> Tensor:
    """An empty segment gets zero."""
    index = owner.view(-1, *[1] * (rows.dim() - 1)).expand_as(rows)
    zeros = rows.new_zeros(n_segments, *rows.shape[1:])
    return zeros.scatter_reduce(0, index, rows, "amax", include_self=False)


def segment_argmax(values: Tensor, owner: Tensor, n_segments: int) -> Tensor:
    """Return the first row with its segment's highest value, or zero for an empty segment."""
    rows = (values == segment_max(values, owner, n_segments)[owner]).nonzero()[:, 0]
    return -segment_max(-rows, owner[rows], n_segments)


def segment_logsumexp(rows: Tensor, owner: Tensor, n_segments: int) -> Tensor:
    """An empty segment gets a large negative number, which unlike -inf has a gradient."""
    peak = segment_max(rows.detach(), owner, n_segments)
    total = segment_sum((rows - peak.index_select(0, owner)).exp(), owner, n_segments)
    return peak + total.clamp(min=1e-30).log()


def segment_softmax(rows: Tensor, owner: Tensor, n_segments: int) -> Tensor:
    return (rows - segment_logsumexp(rows, owner, n_segments).index_select(0, owner)).exp()
