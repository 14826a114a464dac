"""The layers of DeBERTaV3 (He et al. 2021), run more quickly than Hugging Face's own.

Those score each piece against 512 distances, and then gather the scores one by one. Here only the
distances that occur are scored, in an order that makes the wanted scores a view.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def run_transformer(network: Any, pieces: Tensor, is_real: Tensor) -> Tensor:
    """Run any Hugging Face encoder on the embeddings of pieces: `(n_texts, length, width)`."""
    if not is_deberta_v3(network.config):
        return network(inputs_embeds=pieces, attention_mask=is_real.long()).last_hidden_state
    return run_layers(network.encoder, network.embeddings(inputs_embeds=pieces), is_real)


def is_deberta_v3(config: Any) -> bool:
    return (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and sorted(config.pos_att_type or ()) == ["c2p", "p2c"]
        and not getattr(config, "conv_kernel_size", 0)
    )


def run_layers(
    encoder: Any, pieces: Tensor, is_real: Tensor, *, only_first: bool = False
) -> Tensor:
    """`encoder` is a `DebertaV2Encoder`, and `pieces` are embedded: `(n_texts, length, width)`.
    A classifier reads only the first piece, which spares most of the last layer."""
    distances = _embedded_distances(encoder, pieces)
    padding = torch.zeros_like(pieces[:, None, :, 0]).masked_fill_(~is_real[:, None], -1e4)
    for layer in encoder.layer:
        context = _attend(layer.attention.self, pieces, distances, padding)
        if only_first and layer is encoder.layer[-1]:
            context, pieces = context[:, :1], pieces[:, :1]
        pieces = layer.attention.output(context, pieces)
        pieces = layer.output(layer.intermediate(pieces), pieces)
    return pieces


def _embedded_distances(encoder: Any, pieces: Tensor) -> Tensor:
    """Return a row for each distance from `length` down to `-length`."""
    table = encoder.get_rel_embedding()
    longer = pieces.new_empty(pieces.shape[1] + 1, 0)
    buckets = encoder.get_rel_pos(longer)[0, :, 0]
    buckets = torch.cat([buckets.flip(0), -buckets[1:]])
    return table.index_select(0, (buckets + len(table) // 2).clamp(0, len(table) - 1))


def _attend(attention: Any, pieces: Tensor, distances: Tensor, padding: Tensor) -> Tensor:
    def by_head(projection: Any, rows: Tensor) -> Tensor:
        return projection(rows).unflatten(-1, (attention.num_attention_heads, -1)).movedim(-2, 0)

    query, key, value = (
        by_head(own, pieces)
        for own in (attention.query_proj, attention.key_proj, attention.value_proj)
    )
    # Three scores are added up: content with content, and either content with their distance.
    scale = (3 * query.shape[-1]) ** -0.5
    bias = _at_each_distance(query, scale * by_head(attention.key_proj, distances[1:]))
    reverse = scale * by_head(attention.query_proj, distances.flip(0)[1:])
    bias = (bias + _at_each_distance(key, reverse).mT).add_(padding.to(bias.dtype))
    context = functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)
    return context.movedim(0, -2).flatten(2)


def _at_each_distance(content: Tensor, distances: Tensor) -> Tensor:
    """`(n_heads, n_texts, length, width)` and `(n_heads, 2 * length, width)` to the scores of each
    piece with its distance to each other: `(n_heads, n_texts, length, length)`."""
    n_heads, n_texts, length, _ = content.shape
    scores = content.flatten(1, 2) @ distances.mT
    # Each row starts one place earlier than the one above it.
    strides = scores.stride(0), 2 * length**2, 2 * length - 1, 1
    return scores.as_strided((n_heads, n_texts, length, length), strides, length - 1)
