"""The relations of a corpus, merged into one graph."""
