import torch
from torch import Tensor, nn

_BOUNDARIES = (1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 32, 48, 64, 128)
N_BUCKETS = 2 * len(_BOUNDARIES) + 1


def distance_buckets(distances: Tensor) -> Tensor:
    """Number signed distances: short ones exactly, long ones in ever wider buckets."""
    buckets = torch.bucketize(distances.abs(), distances.new_tensor(_BOUNDARIES), right=True)
    return len(_BOUNDARIES) + distances.sign() * buckets


class DistanceEmbedding(nn.Module):
    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(N_BUCKETS, width)

    def forward(self, distances: Tensor) -> Tensor:
        return self.table(distance_buckets(distances))
