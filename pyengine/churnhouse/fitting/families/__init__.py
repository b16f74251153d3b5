"""One module for each model family. Each has `fits(task, …) -> Iterator[Fit]`."""
