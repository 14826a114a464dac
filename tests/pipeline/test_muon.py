import numpy as np
import pytest
import torch
from thinc.api import Adam

from spacy_docrel.nn.muon import orthogonalised
from spacy_docrel.pipeline.muon import Muon


@pytest.mark.parametrize("shape", [(40, 90), (90, 40)])
def test_a_hidden_matrix_moves_as_under_the_muon_of_torch(shape):
    torch.manual_seed(0)
    theirs = torch.zeros(shape, requires_grad=True)
    reference = torch.optim.Muon([theirs], 0.01, weight_decay=0, adjust_lr_fn="match_rms_adamw")
    ours, optimizer, key = np.zeros(shape, np.float32), Muon(0.01), (0, "weight")
    optimizer.nr_update[key] = 100  # past the warm-up
    for _ in range(3):
        theirs.grad = torch.randn(shape)
        ours, _ = optimizer(key, ours, theirs.grad.numpy().copy())
        reference.step()
    assert np.linalg.norm(ours - theirs.numpy(force=True)) < 0.05 * np.linalg.norm(ours)


@pytest.mark.parametrize("shape", [(64,), (3, 64), (2000, 32)])
def test_other_weights_move_as_under_adam(shape):
    gradient = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    ours, theirs = (
        optimizer((0, "weight"), np.ones(shape, np.float32), gradient.copy())[0]
        for optimizer in (Muon(0.01, L2=0.1), Adam(0.01, L2=0.1, grad_clip=0.0))
    )
    assert ours == pytest.approx(theirs) and (ours != 1).all()


def test_no_gradient_is_no_step():
    assert not orthogonalised(torch.zeros(40, 40)).any()
