"""The bridge between the training tables and `learn`."""
