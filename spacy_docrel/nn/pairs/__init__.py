"""The networks that score pairs of mentions."""
