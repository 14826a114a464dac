import pickle
import random

import spacy

from spacy_docrel.document.tokenizer import with_caching_tokenizer

PIECES = [*"(),.-'% \n\t", "  ", "e.g.", "don't", "5mg", "°C", "rats", "IL-2", ":)", "a.org/b"]


def tokens(doc):
    return [(token.text, token.whitespace_, token.norm_) for token in doc]


def test_the_tokens_are_those_of_spacy_also_after_a_new_special_case_and_pickling():
    plain, caching = spacy.blank("en"), with_caching_tokenizer(spacy.blank("en"))
    draw = random.Random(0)
    texts = ["".join(draw.choices(PIECES, k=draw.randrange(20))) for _ in range(300)]
    assert [*map(tokens, caching.pipe(texts))] == [*map(tokens, plain.pipe(texts))]
    for nlp in (plain, caching):
        nlp.tokenizer.add_special_case("rats", [{"ORTH": "rat"}, {"ORTH": "s"}])
    copy = pickle.loads(pickle.dumps(caching))
    assert [*map(tokens, copy.pipe(texts))] == [*map(tokens, plain.pipe(texts))]


def test_a_word_after_a_line_end_is_split_only_once():
    nlp, seen = with_caching_tokenizer(spacy.blank("en")), []
    nlp.tokenizer.url_match = seen.append
    nlp("Title\nzorblatt, e.g., zorblatt,")
    nlp("Other\nzorblatt,")
    assert seen.count("zorblatt") == 1
