"""Score the linker on gold mentions: python -m scripts.linking.accuracy LINKER --split dev"""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from statistics import mean

from spacy_docrel.linking import TYPES, Linker

from ..biomed.corpora import BENCHMARKS
from ..command import run
from .documents import Document, scored_documents
from .labelled import ids_by_mention
from .retired import with_current_ids
from .vocabularies import read_vocabularies


class Split(StrEnum):
    dev = "dev"
    test = "test"


def main(linker: Path, split: Split = Split.dev, current_ids: bool = False) -> None:
    """Print by type how often the linker gives exactly the gold IDs.

    "Mentions" and "No ID" are shares of the mentions that have a gold ID. "Entities" counts each
    ID of a document once, as the share of its mentions that are given it. "Given" is the number
    of mentions without a gold ID that get one, out of all those without.

    With --current-ids, retired MeSH IDs in the gold data are first replaced by their successors.
    """
    loaded = Linker.from_bytes(linker.read_bytes())
    print("| Corpus | Type | Count | Mentions | No ID | Entities | Given |")
    print("| --- " * 7 + "|")
    vocabularies = read_vocabularies() if current_ids else None
    for corpus in BENCHMARKS:
        documents = scored_documents(corpus, split.value)
        if vocabularies:
            documents = with_current_ids(documents, vocabularies)
        for row in score(loaded, documents):
            print(f"| {corpus} | {' | '.join(row)} |")


def score(linker: Linker, documents: Iterable[Document]) -> list[list[str]]:
    pairs = defaultdict(list)
    entities: dict[str, dict[tuple[int, str], list[bool]]] = defaultdict(lambda: defaultdict(list))
    for number, (_, text, mentions) in enumerate(documents):
        gold = ids_by_mention(mentions)
        for mention, found in ids_by_mention(linker.link(text, list(gold))).items():
            pairs[mention.label].append((gold[mention], found))
            for kb_id in gold[mention]:
                entities[mention.label][number, kb_id].append(kb_id in found)
    rows = []
    for label in filter(entities.__contains__, TYPES):
        linked = [(right, found) for right, found in pairs[label] if right]
        unlinked = [bool(found) for right, found in pairs[label] if not right]
        shares = (
            mean(right == found for right, found in linked),
            mean(not found for _, found in linked),
            mean(map(mean, entities[label].values())),
        )
        percentages = (f"{100 * share:.1f}" for share in shares)
        rows.append([label, str(len(linked)), *percentages, f"{sum(unlinked)}/{len(unlinked)}"])
    return rows


if __name__ == "__main__":
    run(main)
