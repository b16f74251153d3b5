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
        data_type: string
        description: The fit; see churn_models.
      - name: model_name
        data_type: string
        description: The model family.
      - name: split
        data_type: string
        description: validation (used for tuning and choosing) or test (used for neither).
      - name: fold
        data_type: integer
        description: Later folds have higher numbers. 0 holds the test rows of the labels input.
      - name: slice
        data_type: string
        description: all, recently_active, new_customers, a segment as name=value, or cluster=N.
      - name: metric
        data_type: string
        description: The measure; docs/methods.md defines each.
      - name: value
        data_type: double
        description: Its value.
      - name: value_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: value_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: customers
        data_type: bigint
        description: Different customers that were judged.

  - name: churn_calibration
    description: Predicted against observed churn on the latest held-out fold.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_calibration_key
          arguments:
            columns: [model_id, bin]
    columns:
      - name: model_id
        data_type: string
        description: The fit; see churn_models.
      - name: model_name
        data_type: string
        description: The model family.
      - name: bin
        data_type: integer
        description: 1 is the safest tenth, 10 the riskiest.
      - name: customers
        data_type: bigint
        description: Held-out snapshots in it.
      - name: predicted
        data_type: double
        description: Their mean probability.
      - name: observed
        data_type: double
        description: The share who left.

  - name: churn_live_accuracy
    description: How the published scores turned out, for the latest 30 dates whose outcomes are known.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_live_accuracy_key
          arguments:
            columns: [as_of_date, metric]
    columns:
      - name: as_of_date
        data_type: date
        description: The date of the scores.
      - name: metric
        data_type: string
        description: roc_auc, pr_auc, log_loss or brier.
      - name: value
        data_type: double
        description: Its value.
      - name: value_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: value_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: customers
        data_type: bigint
        description: Customers scored on that date.

  - name: churn_drift
    description: How far today's customers are from those of the last horizons before training.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_drift_key
          arguments:
            columns: [as_of_date, feature]
    columns:
      - name: as_of_date
        data_type: date
        description: The last complete day.
      - name: feature
        data_type: string
        description: The feature.
      - name: shift
        data_type: double
        description: Its population stability index.
      - name: is_shifted
        data_type: boolean
        description: The shift is above 0.25.
