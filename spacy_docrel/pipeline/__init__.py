"""The spaCy components, and loading and running the pipelines that have them."""
