import random

import pytest

from spacy_docrel.evaluation.intervals import f1_interval
from spacy_docrel.evaluation.matching import Outcome

RELATION = object()
RIGHT, WRONG, MISSED = (
    Outcome(gold, predicted, "causes", ("a", "b"), False)
    for gold, predicted in [(RELATION, RELATION), (None, RELATION), (RELATION, None)]
)


def documents(number, rng):
    """Their F1 is 2/3 in the long run."""
    return [rng.choices([RIGHT, RIGHT, WRONG, MISSED], k=rng.randrange(6)) for _ in range(number)]


def test_the_interval_holds_the_true_score_about_as_often_as_it_says():
    rng = random.Random(0)
    intervals = [f1_interval(documents(60, rng)) for _ in range(200)]
    assert 180 <= sum(low <= 2 / 3 <= high for low, high in intervals) <= 198


def test_it_ignores_the_order_and_narrows_with_more_documents():
    docs = documents(30, random.Random(0))
    (low, high), (nearer, further) = f1_interval(docs), f1_interval(docs * 16)
    assert f1_interval(docs[::-1]) == (low, high)
    assert further - nearer == pytest.approx((high - low) / 4, rel=0.2)


def test_errors_that_share_a_document_count_as_one_event():
    low, high = f1_interval([[RIGHT] * 50, [WRONG] * 50] * 2)
    assert high - low > 0.8
