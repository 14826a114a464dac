"""The networks, in plain PyTorch. Shapes are written as `(n_pairs, width)`."""
