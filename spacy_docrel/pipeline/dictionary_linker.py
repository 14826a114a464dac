"""The `dictionary_linker` component: gives `doc.ents` the IDs of names that it knows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from pathlib import Path
from typing import cast

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..document.content import Content
from ..document.identifiers import bare_id, is_linked
from ..document.mentions import find_mentions, mention_from_span
from ..document.recent import text_of
from ..document.words import split_words

Entry = tuple[str, str, str]  # entity label, name, ID

_FILE = "names.json.gz"
_MIN_SWAPS = 3
_FILLERS = frozenset({"of", "the", "s", "in", "and"})
# Plurals, and British spellings.
_VARIANTS = re.compile(r"(?<=\w\w)(?:ies|y|es|e|s)\b|[ao](?=e)|(?<=\wo)u(?=r)")


@Language.factory("dictionary_linker", requires=["doc.ents"], assigns=["token.ent_kb_id"])
def make_dictionary_linker(nlp: Language, name: str) -> "DictionaryLinker":
    return DictionaryLinker(name)


class DictionaryLinker(Pipe):
    """An ID that an entity already has is kept. An unknown name stays unlinked."""

    def __init__(self, name: str) -> None:
        self.name = name
        # By label: the ID for each name's key, and the words that can stand in for each word.
        self.ids: dict[str, dict[str, str]] = {}
        self.synonyms: dict[str, dict[str, list[str]]] = {}

    def __call__(self, doc: Doc) -> Doc:
        """Link the Doc's entities."""
        content = Content(text_of(doc), map(mention_from_span, doc.ents))
        for mention, name in zip(content.mentions, content.names, strict=True):
            if not mention.kb_id and (kb_id := self._look_up(mention.label.casefold(), name)):
                for token in doc.char_span(*mention[:2], alignment_mode="expand") or ():
                    token.ent_kb_id_ = kb_id
        return doc

    def add_names(self, entries: Iterable[Entry]) -> None:
        """Give each new name the ID that it has most often. Names added earlier win."""
        votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for label, name, kb_id in entries:
            if key := _key(name):
                votes[label.casefold(), key][bare_id(kb_id)] += 1
        for (label, key), counts in sorted(votes.items()):
            winner = min(counts, key=lambda kb_id: (-counts[kb_id], kb_id))
            self.ids.setdefault(label, {}).setdefault(key, winner)
        self.synonyms = {label: _synonyms(ids) for label, ids in self.ids.items()}

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Learn the names and IDs of the examples."""
        self.add_names(entry for e in get_examples() for entry in linked_names(e.reference))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps([self.ids, self.synonyms])

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "DictionaryLinker":
        self.ids, self.synonyms = srsly.msgpack_loads(data)
        return self

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        srsly.write_gzip_json(Path(path, _FILE), [self.ids, self.synonyms], indent=0)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> "DictionaryLinker":
        self.ids, self.synonyms = cast(list, srsly.read_gzip_json(Path(path, _FILE)))
        return self

    def _look_up(self, label: str, name: str) -> str | None:
        """Try the name, and then the name with one word replaced by a synonym."""
        ids, synonyms, key = self.ids.get(label, {}), self.synonyms.get(label, {}), _key(name)
        others = (
            " ".join(sorted([*rest, synonym]))
            for word, rest in _each_word(key)
            for synonym in synonyms.get(word, ())
        )
        return ids.get(key) or next(filter(None, map(ids.get, others)), None)


def linked_names(doc: Doc) -> set[Entry]:
    """Return the names that have one ID in the Doc, with abbreviations spelled out."""
    content = Content(text_of(doc), find_mentions(doc))
    n_ids = Counter(mention[:3] for mention in content.mentions)
    return {
        (mention.label, name, mention.kb_id)
        for mention, name in zip(content.mentions, content.names, strict=True)
        if is_linked(mention.kb_id) and n_ids[mention[:3]] == 1
    }


def _synonyms(ids: dict[str, str]) -> dict[str, list[str]]:
    """Find the words that names of one thing often differ in, like "renal" and "kidney"."""
    slots = defaultdict(list)
    for key, kb_id in ids.items():
        for word, rest in _each_word(key):
            if word.isalpha() and len(word) > 3:
                slots[(kb_id, *rest)].append(word)
    counts = Counter(pair for words in slots.values() for pair in permutations(set(words), 2))
    synonyms = defaultdict(list)
    for word, other in sorted(counts, key=lambda pair: (-counts[pair], pair)):
        if counts[word, other] >= _MIN_SWAPS:
            synonyms[word].append(other)
    return dict(synonyms)


def _each_word(key: str) -> Iterator[tuple[str, list[str]]]:
    words = key.split()
    return ((word, words[:n] + words[n + 1 :]) for n, word in enumerate(words))


def _key(name: str) -> str:
    """Return one key for names like "tumours of the kidney" and "Kidney Tumor"."""
    words = (word for word in split_words(name.casefold()) if word[0].isalnum())
    return " ".join(sorted(_VARIANTS.sub("", word) for word in words if word not in _FILLERS))
