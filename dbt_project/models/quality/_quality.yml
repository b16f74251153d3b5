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
        data_type: string
        description: The kind of finding.
      - name: input
        data_type: string
        description: The input that it concerns.
      - name: column_name
        data_type: string
        description: The column that it concerns.
      - name: severity
        data_type: string
        description: warning or info.
      - name: row_count
        data_type: bigint
        description: How many rows, unless action_taken names another unit.
      - name: example
        data_type: string
        description: One case of it.
      - name: action_taken
        data_type: string
        description: What was done.
