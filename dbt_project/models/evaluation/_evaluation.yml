version: 2

models:
  - name: churn_model_metrics
    description: How well each current model predicted outcomes that it had not learned from.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_model_metrics_key
          arguments:
            columns: [model_id, split, fold, slice, metric]
    columns:
      - name: model_id
        description: The fit; see churn_models.
      - name: model_name
        description: The model family.
      - name: split
        description: validation (used for tuning and choosing) or test (used for neither).
      - name: fold
        description: Later folds have higher numbers. 0 holds the test rows of the labels input.
      - name: slice
        description: Which customers were judged.
      - name: metric
        description: The measure; docs/methods.md defines each.
      - name: value
        description: Its value.
      - name: value_low
        description: Lower end of its 95% interval.
      - name: value_high
        description: Upper end of its 95% interval.
      - name: customers
        description: Different customers that were judged.
