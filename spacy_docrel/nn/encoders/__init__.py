"""The layers that turn words into vectors."""
