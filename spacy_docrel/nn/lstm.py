from collections.abc import Iterator, Sequence
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from .lstm_steps import in_step_order, step_through
from .segments import starts_of

_MIN_BUCKET = 8
# With fewer sequences to a step, a loop in Python costs more than it saves. It takes the greater
# number in training, and past `_MANY_STEPS`, which repay the setting up of torch's kernel.
_MIN_ROWS_PER_STEP, _MIN_ROWS_PER_COSTLY_STEP = 3, 24
_MANY_STEPS = 100


class BiLSTM(nn.Module):
    """A bidirectional LSTM over consecutive sequences of rows.

    Packed sequences miss the fast CPU kernel. So on a CPU, sequences of similar length are padded
    together, and each direction runs on its own with the padding last.
    """

    def __init__(self, *, input_width: int, width: int, depth: int = 1) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.ModuleList(nn.LSTM(width if layer else input_width, width // 2) for _ in range(2))
            for layer in range(depth)
        )
        self.dropout = nn.Dropout(0.0)

    def forward(self, rows: Tensor, lengths: Tensor, word_rows: Tensor | None = None) -> Tensor:
        """`(n_rows, input_width)` to `(n_rows, width)`. Given `word_rows`, read those rows."""
        word_rows = torch.arange(len(rows), device=rows.device) if word_rows is None else word_rows
        run = _run_packed
        if rows.is_cpu:
            run = step_through if _is_wide(len(word_rows), int(lengths.max())) else _run_padded
        # cuDNN has TF32. Autocast would give it float16, in which small gradients vanish.
        with torch.autocast(rows.device.type, enabled=False):
            for number, layer in enumerate(self.layers):
                if number:
                    rows, word_rows = (
                        self.dropout(rows),
                        torch.arange(len(rows), device=rows.device),
                    )
                rows = run(cast(list[nn.LSTM], [*layer.children()]), rows, word_rows, lengths)
        return rows


def _is_wide(n_rows: int, n_steps: int) -> bool:
    is_costly = torch.is_grad_enabled() or n_steps > _MANY_STEPS
    return n_rows >= n_steps * (_MIN_ROWS_PER_COSTLY_STEP if is_costly else _MIN_ROWS_PER_STEP)


def _run_packed(
    directions: Sequence[nn.LSTM], table: Tensor, word_rows: Tensor, lengths: Tensor
) -> Tensor:
    rows, n_running = in_step_order(lengths)
    by_direction = (rows[(rows % 2).argsort(stable=True)] // 2).view(2, -1)
    outputs = []
    for lstm, own in zip(directions, by_direction, strict=True):
        packed = PackedSequence(table.index_select(0, word_rows[own]), torch.tensor(n_running))
        outputs.append(lstm(packed)[0].data.index_select(0, own.argsort()))
    return torch.cat(outputs, dim=1)


def _run_padded(
    directions: Sequence[nn.LSTM], table: Tensor, word_rows: Tensor, lengths: Tensor
) -> Tensor:
    outputs = []
    for lstm, reverse in zip(directions, (False, True), strict=True):
        padding = _Padding(lengths, reverse=reverse)
        outputs.append(padding.unpad([lstm(bucket)[0] for bucket in padding.pad(table, word_rows)]))
    return torch.cat(outputs, dim=1)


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

    def pad(self, table: Tensor, word_rows: Tensor) -> list[Tensor]:
        buckets = table.index_select(0, word_rows[self.source]).split(
            [a * b for a, b in self.shapes]
        )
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
