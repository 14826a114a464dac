"""The document graph, which scores pairs of entities."""
