"""Training the bundled pipeline `wetlab`."""
