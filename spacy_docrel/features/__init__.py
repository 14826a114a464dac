"""From a document to what a network reads: passages, candidate pairs, targets and batches."""
