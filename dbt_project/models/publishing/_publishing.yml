version: 2

models:
  - name: churn_summary
    description: The headline figures of the latest run.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_summary_key
          arguments:
            columns: [as_of_date]
    columns:
      - name: as_of_date
        description: The last complete day.
      - name: horizon_days
        description: How far ahead scores look.
      - name: gap_days
        description: The gap that ends a spell.
      - name: churn_defined_by
        description: activity, subscriptions, labels or lifetimes.
      - name: customers_at_risk
        description: Rows of churn_scores.
      - name: expected_leavers
        description: The sum of their probabilities.
      - name: value_at_risk
        description: The sum of their value_at_risk.
      - name: model_name
        description: The champion.
      - name: held_out_split
        description: Whether the AUCs come from test or validation rows.
      - name: roc_auc
        description: The champion's AUC on the latest held-out fold; for a lifetimes table, its C-index.
      - name: baseline_roc_auc
        description: The recency model's AUC on the same rows.
      - name: is_simulated
        description: The data is the simulated demo.
