"""A seeded, simulated business."""
