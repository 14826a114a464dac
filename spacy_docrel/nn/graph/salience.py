"""How prominent an entity is in its document. What a text is about is what it relates."""

import torch
from torch import Tensor, nn

from ..layout import Layout
from ..mention_pairs import MentionPairs
from ..segments import expand_ranges, segment_max, segment_sum, starts_of

N_ENTITY_FEATURES = 13
# So few inputs would otherwise be drowned out by the wide ones that they are added to.
_GAIN = 3


class PairSalience(nn.Module):
    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(2 * N_ENTITY_FEATURES + 2, width)

    def forward(self, mentions: MentionPairs, layout: Layout) -> Tensor:
        """Embed both entities' salience, and their shared sentences: `(n_pairs, width)`."""
        is_shared = mentions.in_one_sentence(layout).float()
        shared = segment_sum(is_shared, mentions.candidate, len(layout.pairs))[:, None]
        entities = entity_salience(layout)[layout.pairs].flatten(1)
        return _GAIN * self.project(torch.cat([entities, shared.log1p(), shared > 0], dim=1) - 0.5)


def entity_salience(layout: Layout) -> Tensor:
    """Return `(n_entities, N_ENTITY_FEATURES)`, all of about unit size."""
    n_entities = len(layout.entity_doc)
    counts = torch.bincount(layout.mention_entity).float()
    before = layout.sentences_before[layout.mention_sentence]
    after = layout.sentences_after[layout.mention_sentence]
    progress = before / (before + after).clamp(min=1)
    places = torch.stack([before == 0, before == 1, after == 0, after <= 1, progress, -progress], 1)

    entity, peer = _peers(layout)
    n_peers, n_ahead, peer_mentions = segment_sum(
        torch.stack([torch.ones_like(peer), counts[peer] > counts[entity], counts[peer]], dim=1),
        entity,
        n_entities,
    ).unbind(1)
    overlaps = _name_overlaps(layout, entity, peer) * (entity != peer)[:, None]
    return torch.cat(
        [
            torch.stack(
                [
                    counts.log(),
                    counts == 1,
                    n_peers.log(),
                    1 / (1 + n_ahead),
                    counts / peer_mentions,
                ],
                dim=1,
            ),
            segment_max(places, layout.mention_entity, n_entities),
            segment_max(overlaps, entity, n_entities),
        ],
        dim=1,
    )


def _peers(layout: Layout) -> tuple[Tensor, Tensor]:
    """Pair each entity with those of its type in its document, itself included."""
    sizes = torch.bincount(layout.entity_doc)
    entity, other = expand_ranges(starts_of(sizes)[layout.entity_doc], sizes[layout.entity_doc])
    is_peer = layout.entity_type[entity] == layout.entity_type[other]
    return entity[is_peer], other[is_peer]


def _name_overlaps(layout: Layout, entity: Tensor, peer: Tensor) -> Tensor:
    """Return the share of the entity's words that the peer has too, and the reverse.

    Of "failure" and "renal failure", the vaguer one is rarely meant.
    """
    mention, word = layout.words_of_mentions
    n_spellings = len(layout.word_spelling)
    names = (layout.mention_entity[mention] * n_spellings + layout.word_spelling[word]).unique()
    sizes = torch.bincount(names // n_spellings, minlength=len(layout.entity_doc))
    pair, row = expand_ranges(starts_of(sizes)[entity], sizes[entity])
    is_shared = torch.isin(peer[pair] * n_spellings + names[row] % n_spellings, names)
    shared = segment_sum(is_shared.float(), pair, len(entity))
    return shared[:, None] / torch.stack([sizes[entity], sizes[peer]], dim=1).clamp(min=1)
