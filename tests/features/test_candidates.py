from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel import DocRelError
from spacy_docrel.features.candidates import find_candidates
from spacy_docrel.features.passages import Passage
from spacy_docrel.features.schema import Sample, learn_schema


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.lists(st.integers(0, 6), min_size=1, max_size=3)),
        max_size=7,
    ),
    st.lists(st.sampled_from([(-1, -1), (0, 0), (0, 2), (3, 1)]), min_size=4, max_size=4),
)
def test_candidates_are_the_pairs_within_reach(entities, limits):
    reach = np.array(limits).reshape(2, 2, 2)
    types, sentences = np.array([kind for kind, _ in entities], int), [own for _, own in entities]
    expected = [
        [head, tail]
        for head, tail in permutations(range(len(entities)), 2)
        for before, after in [reach[types[head], types[tail]]]
        if any(
            -before <= end - start <= after for start in sentences[head] for end in sentences[tail]
        )
    ]
    places = [(entity, sentence) for entity, own in enumerate(sentences) for sentence in own]
    entity, sentence = np.array(places, int).reshape(-1, 2).T
    assert find_candidates(types, entity, sentence, [Passage(0, 7)], reach).tolist() == expected


def test_too_many_pairs_are_refused_before_they_are_made():
    zeros = np.zeros(50_000, int)
    with pytest.raises(DocRelError, match="limit"):
        find_candidates(zeros, np.arange(50_000), zeros, [Passage(0, 1)], np.zeros((1, 1, 2), int))


def test_the_schema_learns_how_far_each_type_pair_reaches():
    sample = Sample(
        ["act", "size", "thing", "other"], [[0], [0], [2], [2]], [(0, "sets", 1), (0, "makes", 2)]
    )
    schema = learn_schema([sample], max_distance=5)
    assert schema.labels == ["makes", "sets"]
    assert schema.entity_types == ["act", "other", "size", "thing"]
    assert schema.type_pairs == [("act", "size", 0, 0), ("act", "thing", 0, 2)]
    assert learn_schema([sample], None).type_pairs[0] == ("act", "size", None, None)
