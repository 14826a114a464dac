import pytest
import spacy

from spacy_docrel import DocRelError
from spacy_docrel.architectures.shim import shim_of
from spacy_docrel.pipeline import defaults

from ..helpers import SMALL_MODELS, examples_of, marked, pipeline, scores, train, triples

CAUSES = "[Isovazid|Chemical] caused [jaundice|Disease]."
BINDS = "[Isovazid|Chemical] binds [ABC1|Allele]."


def starting_from(path, **config):
    nlp = pipeline(**config)
    nlp.config["initialize"]["components"]["doc_relation"] = {"start_from": str(path)}
    return nlp


def wider_data(nlp):
    # The new label and the new type sort before the old ones.
    return [marked(nlp, CAUSES, [(0, "CID", 1)]), marked(nlp, BINDS, [(0, "Binds", 1)])]


@pytest.mark.parametrize("name", SMALL_MODELS)
def test_new_labels_and_types_leave_what_was_learned_in_place(name, tmp_path):
    settings = {"model": SMALL_MODELS[name], "threshold": 0.0}
    source = pipeline(**settings)
    train(source, wider_data(source)[:1], epochs=3).to_disk(tmp_path)
    nlp = starting_from(tmp_path, **settings)
    train(nlp, wider_data(nlp), epochs=0, seed=1)
    assert nlp.get_pipe("doc_relation").labels == ("Binds", "CID")
    ((key, expected),) = scores([source(marked(source, CAUSES))]).items()
    assert scores([nlp(marked(nlp, CAUSES))])[key] == pytest.approx(expected, abs=1e-6)


def test_another_architecture_is_refused(model_dir):
    nlp = starting_from(model_dir, model=SMALL_MODELS["fast"])
    with pytest.raises(DocRelError, match="same settings"):
        train(nlp, wider_data(nlp), epochs=0)


def test_weights_that_the_model_has_no_place_for_are_not_dropped(tmp_path):
    source = pipeline(model=SMALL_MODELS["salient"])
    train(source, wider_data(source), epochs=0).to_disk(tmp_path)
    nlp = starting_from(tmp_path, model=SMALL_MODELS["salient"] | {"rival_layers": 0})
    with pytest.raises(DocRelError, match="same settings"):
        train(nlp, wider_data(nlp), epochs=0)


def test_a_model_may_lose_its_graph_and_gain_a_head_reader(tmp_path):
    source = pipeline(model=SMALL_MODELS["salient"])
    train(source, wider_data(source), epochs=1).to_disk(tmp_path)
    nlp = starting_from(tmp_path, model=SMALL_MODELS["salient"] | defaults.FOR_MENTIONS)
    train(nlp, wider_data(nlp), epochs=0, seed=1)
    old, new = (shim_of(own.get_pipe("doc_relation").model).module for own in (source, nlp))
    assert new.graph is None and new.statements.ends.weight.equal(old.statements.ends.weight)
    train(nlp, wider_data(nlp), epochs=20).to_disk(tmp_path / "new")
    loaded = spacy.load(tmp_path / "new")
    assert scores(loaded.pipe(wider_data(loaded))) == scores(nlp.pipe(wider_data(nlp))) != {}


@pytest.mark.parametrize("bundle", ["cdr", "wetlab"])
def test_a_bundled_model_learns_new_labels_and_is_saved_whole(bundle, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relation", config={"pretrained": bundle})
    train(nlp, wider_data(nlp), epochs=20)
    assert nlp.evaluate(examples_of(nlp, wider_data(nlp)))["rel_f"] == 1
    nlp.to_disk(tmp_path)
    # As if a later release had another model under this name.
    other = {"components.doc_relation.pretrained": "wetlab" if bundle == "cdr" else "cdr"}
    for loaded in (spacy.load(tmp_path), spacy.load(tmp_path, config=other)):
        assert triples(loaded(marked(loaded, BINDS))) == [("Isovazid", "Binds", "ABC1")]
