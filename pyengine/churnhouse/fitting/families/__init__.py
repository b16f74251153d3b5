"""One module for each model family. Each has `fit(plan, examples, folds, …) -> Fit`."""
