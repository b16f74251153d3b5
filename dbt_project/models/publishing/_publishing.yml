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
        data_type: date
        description: The last complete day.
      - name: horizon_days
        data_type: integer
        description: How far ahead scores look.
      - name: gap_days
        data_type: integer
        description: The gap that ends a spell.
      - name: churn_defined_by
        data_type: string
        description: activity, subscriptions, labels or lifetimes.
      - name: customers_at_risk
        data_type: bigint
        description: Rows of churn_scores.
      - name: expected_leavers
        data_type: double
        description: The sum of their probabilities.
      - name: value_at_risk
        data_type: double
        description: The sum of their value_at_risk.
      - name: model_name
        data_type: string
        description: The champion.
      - name: held_out_split
        data_type: string
        description: Whether the AUCs come from test or validation rows.
      - name: roc_auc
        data_type: double
        description: The champion's AUC on the latest held-out fold; for a lifetimes table, its C-index.
      - name: baseline_roc_auc
        data_type: double
        description: The recency model's AUC on the same rows.
      - name: is_simulated
        data_type: boolean
        description: The data is the simulated demo.

exposures:
  - name: churn_serving_files
    label: churn.duckdb and Parquet
    type: application
    description: The copies of the public tables in churn_publish_dir, which BI tools and `churnhouse publish` read.
    owner: {name: Churnhouse}
    depends_on: ["ref('churnhouse', 'churn_int_publication')"]

  - name: churn_report
    label: report.html
    type: dashboard
    description: The offline report in churn_publish_dir, made from the public tables.
    owner: {name: Churnhouse}
    depends_on: ["ref('churnhouse', 'churn_int_publication')"]

  - name: churn_contact_export
    label: The contact list as CSV or xlsx
    type: application
    description: What `churnhouse publish --to contacts.xlsx` writes; the latest list, without its holdout.
    owner: {name: Churnhouse}
    depends_on: ["ref('churnhouse', 'churn_contact_list')", "ref('churnhouse', 'churn_summary')"]
