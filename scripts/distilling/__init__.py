"""Training large models, and teaching the small ones that ship with their answers."""
