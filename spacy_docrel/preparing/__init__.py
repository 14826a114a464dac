"""What `convert`, `check` and `init` do to get annotated data ready for training."""
