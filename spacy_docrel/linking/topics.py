"""What a document is about, as far as that changes the meaning of its names."""

_CUES = (
    # Drugs: "psychosis" is then likelier to be substance-induced.
    ("induced", "toxic", "adverse", "dose", "mg/"),
    # Heredity: "neuropathy" is then likelier to be a hereditary one.
    ("mutation", "heredit", "famil", "congenital", "autosomal", "polymorphism"),
    # Tumours: the genes are then human even if the hosts are mice.
    ("cancer", "carcinoma", "xenograft", "cell line"),
    # Model animals.
    ("knockout", "transgenic", "embryo", "-/-", "deficient"),
    # Species: a name that only a mouse gene has is unlikely in a study of people.
    ("mice", "mouse", "murine"),
    ("human", "patient"),
)


def find_topics(text: str) -> tuple[float, ...]:
    """Return for each topic the share of its cues that the text has."""
    text = text.lower()
    return tuple(sum(cue in text for cue in cues) / len(cues) for cues in _CUES)
