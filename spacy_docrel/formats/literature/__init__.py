"""Readers for text that has no annotations: articles, citations and tables of documents."""
