from collections.abc import Iterator

import torch
from torch import Tensor, nn

from .segments import starts_of

_MIN_BUCKET = 8


class BiLSTM(nn.Module):
    """A bidirectional LSTM over consecutive sequences of rows.

    Packed sequences miss the fast CPU kernel. So sequences of similar length are padded
    together, and each direction runs on its own with the padding last.
    """

    def __init__(self, *, input_width: int, width: int, depth: int = 1) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.ModuleList(nn.LSTM(width if layer else input_width, width // 2) for _ in range(2))
            for layer in range(depth)
        )
        self.dropout = nn.Dropout(0.0)

    def forward(self, rows: Tensor, lengths: Tensor) -> Tensor:
        """`(n_rows, input_width)` to `(n_rows, width)`."""
        directions = [_Padding(lengths, reverse=reverse) for reverse in (False, True)]
        for number, layer in enumerate(self.layers):
            rows = self.dropout(rows) if number else rows
            outputs = [
                padding.unpad([lstm(bucket)[0] for bucket in padding.pad(rows)])
                for lstm, padding in zip(layer.children(), directions, strict=True)
            ]
            rows = torch.cat(outputs, dim=1)
        return rows


class _Padding:
    """Moves flat rows into `(n_steps, n_sequences, width)` buckets and back."""

    def __init__(self, lengths: Tensor, *, reverse: bool) -> None:
        starts = starts_of(lengths)
        self.shapes, sources, real = [], [], []
        for sequences, longest in length_buckets(lengths):
            length = lengths[sequences]
            step = torch.arange(longest, device=lengths.device)[:, None]
            position = (length - 1 - step).clamp(min=0) if reverse else step.minimum(length - 1)
            self.shapes.append((longest, len(sequences)))
            sources.append((starts[sequences] + position).flatten())
            real.append((step < length).flatten())
        self.source = torch.cat(sources)
        slots = torch.cat(real).nonzero()[:, 0]
        self.slot = torch.empty_like(slots).index_copy_(0, self.source[slots], slots)

    def pad(self, rows: Tensor) -> list[Tensor]:
        buckets = rows.index_select(0, self.source).split([a * b for a, b in self.shapes])
        return [b.unflatten(0, shape) for b, shape in zip(buckets, self.shapes, strict=True)]

    def unpad(self, buckets: list[Tensor]) -> Tensor:
        return torch.cat([bucket.flatten(0, 1) for bucket in buckets]).index_select(0, self.slot)


def length_buckets(lengths: Tensor) -> Iterator[tuple[Tensor, int]]:
    """Yield sequences to pad together, and their greatest length. Empty ones are left out."""
    ordered, order = lengths.sort(descending=True, stable=True)
    sizes = [size for size in ordered.tolist() if size]
    first = 0
    for position, size in enumerate(sizes):
        # A call costs about as much as a few more sequences would.
        saved = (sizes[first] - size) * (len(sizes) - position)
        if size < 0.6 * sizes[first] and saved > _MIN_BUCKET * size:
            yield order[first:position], sizes[first]
            first = position
    yield order[first : len(sizes)], sizes[first]
