version: 2

models:
  - name: churn_data_quality
    description: What was wrong or notable in the inputs, and what was done about it.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_data_quality_key
          arguments:
            columns: [check_name, input, column_name]
    columns:
      - name: check_name
        description: The kind of finding.
      - name: input
        description: The input that it concerns.
      - name: column_name
        description: The column that it concerns.
      - name: severity
        description: warning or info.
      - name: row_count
        description: How many rows, unless action_taken names another unit.
      - name: example
        description: One case of it.
      - name: action_taken
        description: What was done.
