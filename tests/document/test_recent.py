import spacy
from spacy.tokens import Doc

from spacy_docrel.document.recent import plain_text, text_of


def test_docs_that_differ_only_in_their_spaces_have_their_own_texts():
    vocab = spacy.blank("en").vocab
    docs = [Doc(vocab, ["a", "b"], spaces) for spaces in ([True, False], [False, True])]
    assert [*map(text_of, [*docs, Doc(vocab), *docs])] == ["a b", "ab ", "", "a b", "ab "]


def test_a_text_is_read_once_until_many_others_have_come():
    first = plain_text("Read me.", "sentences")
    assert plain_text("Read me.", "sentences") is first
    assert plain_text("Read me.", "steps") is not first
    for letter in "abcdef":
        plain_text(letter * 100_000, "sentences")
    assert plain_text("Read me.", "sentences") is not first


def test_a_text_too_long_to_keep_is_still_read():
    assert plain_text("a" * 600_000 + "  b", "sentences").text.endswith("a b")
