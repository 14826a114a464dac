"""A linker that is trained on a tiny vocabulary and on documents made of its names."""

import random
import re

import pytest

from scripts.linking.documents import Document
from scripts.linking.names import Names
from scripts.linking.training import train
from scripts.linking.vocabularies import Vocabularies
from spacy_docrel.document.annotation import Mention
from spacy_docrel.linking.lexicon import Origin

NAMES = {
    "Chemical": {
        "MESH:D1": "doxorubicin|adriamycin",
        "MESH:D2": "lidocaine",
        "MESH:D3": "methotrexate",
        "MESH:D4": "kainic acid",
        "MESH:D5": "cisplatin",
        "MESH:D6": "amphetamine",
        "MESH:D7": "amphetamines",
        "MESH:D8": "tacrolimus",
    },
    "Disease": {
        "MESH:D10": "breast cancer",
        "MESH:D11": "ovarian cancer",
        "MESH:D12": "Guillain-Barre syndrome",
        "MESH:D13": "hemolytic anemia",
        "MESH:D14": "myocardial infarction",
        "MESH:D15": "head and neck cancer",
        "MESH:D16": "neutropenia",
        "MESH:D17": "hyperthyroidism",
        "MESH:D18": "hypothyroidism",
    },
    "Gene": {"672": "BRCA1", "675": "BRCA2", "673": "BRAF", "7124": "TNF|TNF-alpha"},
    "Species": {"9606": "human|patient", "10090": "mouse|mice"},
    "CellLine": {"CVCL_0031": "MCF-7", "CVCL_0030": "HeLa"},
}
MOUSE_GENES = {"672": "12189", "675": "12190", "673": "109880", "7124": "21926"}


def marked(markup):
    """Return the text and mentions of "[name|label]" or "[name|label|ID]"."""
    text, mentions = "", []
    for plain, mention in re.findall(r"([^\[]*)(?:\[(.*?)\])?", markup):
        text += plain
        if mention:
            name, *rest = mention.split("|")
            mentions.append(Mention(len(text), len(text) + len(name), *rest))
            text += name
    return text, mentions


def random_markup(rng):
    """Name one concept of each type, mostly with a slip or a modifier that is new."""
    is_mouse = rng.random() < 0.5
    words = ["".join(rng.choices("bcdfgklmnprstaeiou", k=8)) for _ in range(2)]
    parts = [*words, "in mice" if is_mouse else "in patients"]
    for label, concepts in NAMES.items():
        kb_id = rng.choice(list(concepts))
        name = concepts[kb_id].split("|")[0]
        if label == "Gene":
            kb_id = MOUSE_GENES[kb_id] if is_mouse else kb_id
        elif label == "Species":
            kb_id, name = ("10090", "mice") if is_mouse else ("9606", "human")
        elif len(name) > 6 and rng.random() < 0.4:
            place = rng.randrange(3, len(name) - 3)
            name = name[:place] + rng.choice("bdkmrtw") + name[place:]
        elif rng.random() < 0.7:
            name = f"{words[0]} {name}"
        parts.append(f"[{name}|{label}|{kb_id}]")
    return ", ".join(parts)


@pytest.fixture(scope="session")
def linker():
    vocabularies = Vocabularies({label: Names(label) for label in NAMES})
    for label, concepts in NAMES.items():
        for kb_id, names in concepts.items():
            vocabularies.mesh_ids.add(kb_id)
            for name in names.split("|"):
                vocabularies.names[label].add(name, kb_id, Origin.PREFERRED)
    for human, mouse in MOUSE_GENES.items():
        vocabularies.homologues += [(int(human), 9606, int(human)), (int(human), 10090, int(mouse))]
    rng = random.Random(0)
    markups = [random_markup(rng) for _ in range(60)]
    markups.append("[BRAF|Gene|673] [V600E|Variant|rs113488022] and [doxorubicin|Chemical|MESH:C9]")
    return train(vocabularies, [Document("cdr", *marked(markup)) for markup in markups], steps=150)
