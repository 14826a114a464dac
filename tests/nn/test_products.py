import pytest
import torch
from torch.nn import functional

from spacy_docrel.nn import products


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("n_rows", [1, 384, 1000])
def test_blocks_give_the_plain_product(monkeypatch, n_rows):
    monkeypatch.setattr(products, "_USES_ONEDNN", True)
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(n_rows, 256)[:, ::2], torch.randn(160, 128), torch.randn(160)
    with torch.inference_mode():
        found = products.linear(rows, weight, bias)
    assert torch.allclose(found, functional.linear(rows, weight, bias), atol=1e-4)
