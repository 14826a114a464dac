"""Looking at annotated data before training: what is in it, and which config suits it."""
