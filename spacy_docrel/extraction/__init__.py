"""What `extract` does: predicting on a corpus of any size."""
