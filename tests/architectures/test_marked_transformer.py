import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.package import get_third_party_dependencies

from spacy_docrel import DocRelError, read
from spacy_docrel.document.content import Content
from spacy_docrel.features.instances import words_only
from spacy_docrel.features.pieces import cut_into_pieces
from spacy_docrel.nn.encoders.deberta import is_deberta_v3, run_transformer

from ..helpers import DEMO, SMALL_MODELS, examples_of, marked, pipeline, scores, train

transformers = pytest.importorskip("transformers", reason="needs the transformers extra")


def model(name):
    encoder = {"@architectures": "spacy_docrel.MarkedTransformer.v1", "name": name}
    return SMALL_MODELS["salient"] | {
        "encoder": encoder | {"max_pieces": 64, "learn_rate_scale": 1}
    }


def test_it_learns_and_is_saved_whole(tiny_bert, tmp_path):
    nlp = pipeline(model=model(tiny_bert))
    docs = list(read(DEMO / "train.pubtator", nlp))[:7]
    train(nlp, [*docs, marked(nlp, "", [])], epochs=40).to_disk(tmp_path)
    assert nlp.evaluate(examples_of(nlp, docs))["rel_f"] > 0.9
    assert any(own.startswith("transformers") for own in get_third_party_dependencies(nlp.config))
    loaded = spacy.load(tmp_path, config={"components.doc_relation.model.encoder.name": "gone"})
    assert scores(map(loaded, docs)) == pytest.approx(scores(nlp.pipe(docs)), abs=1e-4)


def test_a_model_that_is_not_there_is_named(tmp_path):
    with pytest.raises(DocRelError, match="Cannot load the model"):
        train(pipeline(model=model(str(tmp_path))), DEMO / "dev.pubtator", epochs=0)


@pytest.fixture(scope="module")
def tokenizer(tiny_bert):
    return transformers.AutoTokenizer.from_pretrained(tiny_bert).backend_tokenizer


@given(
    st.lists(st.text("ab. \n\0", max_size=40).map(lambda own: f"A{own}"), min_size=1, max_size=3)
)
def test_every_word_has_pieces_in_a_window_that_fits(tokenizer, texts):
    instances = [words_only(Content(text)) for text in texts]
    pieces = cut_into_pieces(instances, tokenizer, max_pieces=8)
    words = [word for own in instances for word in own.words]
    assert pieces.lengths.max() <= 8 and pieces.lengths.sum() == len(pieces.ids)
    is_kept = np.array([word != "\0" for word in words])
    assert (np.arange(len(words)) == pieces.piece_word[pieces.word_pieces].T)[:, is_kept].all()


@pytest.mark.parametrize("length", [1, 7, 40])
def test_our_deberta_is_hugging_faces(length):
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 8, "vocab_size": 20}
    config = transformers.DebertaV2Config(
        **sizes,
        num_hidden_layers=2,
        initializer_range=0.5,
        relative_attention=True,
        position_buckets=8,
        max_position_embeddings=24,
        position_biased_input=False,
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        pos_att_type=["p2c", "c2p"],
    )
    torch.manual_seed(0)
    network, pieces = transformers.DebertaV2Model(config).eval(), torch.randn(2, length, 16)
    is_real = torch.arange(length) <= torch.tensor([[length], [length // 2]])
    assert is_deberta_v3(config)
    theirs = network(inputs_embeds=pieces, attention_mask=is_real.long()).last_hidden_state
    outputs = [own[is_real] for own in (run_transformer(network, pieces, is_real), theirs)]
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=1e-4)
    weights = network.encoder.rel_embeddings.weight
    gradients = [torch.autograd.grad(own[:, 0].sum(), weights)[0] for own in outputs]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
