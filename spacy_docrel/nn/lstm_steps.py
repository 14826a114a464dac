"""A BiLSTM layer for a CPU, at about half the arithmetic of torch's own.

Text repeats its words, so each distinct input is projected once. And nothing is padded: a step
takes only the sequences that are still running.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from .products import linear
from .segments import expand_ranges, starts_of


def step_through(
    directions: Sequence[nn.LSTM], table: Tensor, word_rows: Tensor, lengths: Tensor
) -> Tensor:
    """Read `table[word_rows]` forwards and backwards: `(n_rows, 2 * hidden_width)`."""
    width = directions[0].hidden_size
    projected, recurrent = _weigh(directions, table)
    rows, n_running = in_step_order(lengths)
    sizes = [2 * n for n in n_running]
    sources = 2 * word_rows[rows // 2] + rows % 2
    inputs: Iterable[Tensor]
    add_product = Tensor.baddbmm if projected.requires_grad else Tensor.baddbmm_
    if projected.requires_grad:
        # Each look-up would get a gradient as large as the whole table.
        inputs = projected.index_select(0, sources).split(sizes)
    else:
        inputs = (projected.index_select(0, own) for own in sources.split(sizes))
    # tanh(x) is 2 * (sigmoid(2x) - 0.5), which torch computes three times as fast. To spare the
    # factors, `cell` is twice the cell, and `state` is half the state.
    state = cell = table.new_zeros(2, n_running[0], width)
    states, half = [], table.new_tensor(0.5)
    for n, own in zip(n_running, inputs, strict=True):
        if n < cell.shape[1]:
            state, cell = state[:, :n], cell[:, :n]
        gates = add_product(own.view(2, n, -1), state, recurrent).sigmoid_()
        admit, forget, news, emit = gates.chunk(4, dim=2)
        cell = (cell * forget).addcmul_(admit, news - half, value=4)
        state = (cell.sigmoid() - half) * emit
        states.append(state.view(2 * n, -1))
    places = torch.empty_like(rows).index_copy_(0, rows, torch.arange(len(rows)))
    return torch.cat(states).index_select(0, places).mul_(2).view(len(word_rows), -1)


def _weigh(directions: Sequence[nn.LSTM], table: Tensor) -> tuple[Tensor, Tensor]:
    """Return what each row of the table adds to the gates in either direction,
    `(2 * n_table_rows, 4 * width)`, and the weights for half a state, `(2, width, 4 * width)`.
    In both, the gate that has a tanh is doubled."""
    width = directions[0].hidden_size
    gain = table.new_tensor([1, 1, 2, 1]).repeat_interleave(width)
    both = zip(*(lstm.parameters() for lstm in directions), strict=True)
    inputs, recurrent, *biases = map(torch.stack, both)
    bias = gain * (biases[0] + biases[1])
    projected = linear(table, (gain[:, None] * inputs).flatten(0, 1), bias.flatten())
    return projected.view(-1, 4 * width), (2 * gain * recurrent.mT).contiguous()


def in_step_order(lengths: Tensor) -> tuple[Tensor, list[int]]:
    """Return `2 * row + direction` by step, then by direction, and then with the longest sequence
    first. Add how many sequences each step has."""
    ordered, order = lengths.sort(descending=True, stable=True)
    n_running = len(lengths) - torch.bincount(lengths).cumsum(0)[:-1]
    counts = n_running.repeat_interleave(2)
    turn, rank = expand_ranges(torch.zeros_like(counts), counts)
    step, direction = turn // 2, turn % 2
    position = torch.where(direction == 0, step, ordered[rank] - 1 - step)
    return 2 * (starts_of(lengths)[order][rank] + position) + direction, n_running.tolist()
