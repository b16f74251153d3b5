version: 2

models:
  - name: churn_inactivity_pivot
    description: How many customers had been silent for how long, in each complete period.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_inactivity_pivot_key
          arguments:
            columns: [segment_name, segment_value, period_start, inactive_periods]
    columns:
      - name: segment_name
        data_type: string
        description: The attribute that splits the customers, value_tier, or 'all'.
      - name: segment_value
        data_type: string
        description: Its value; 'all' for everyone, '(none)' where it is empty.
      - name: period_start
        data_type: date
        description: First day of the period.
      - name: inactive_periods
        data_type: integer
        description: Length of the silence; 0 is active.
      - name: customers
        data_type: bigint
        description: Customers with that silence.
      - name: previous_customers
        data_type: bigint
        description: Customers whose silence was one shorter, one period earlier.
      - name: continuation_rate
        data_type: double
        description: customers / previous_customers; empty in and just after an outage.

  - name: churn_inactivity_curve
    description: The chance that a silence of each length lasts until the limit.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_inactivity_curve_key
          arguments:
            columns: [segment_name, segment_value, inactive_periods]
    columns:
      - name: segment_name
        data_type: string
        description: The attribute that splits the customers, value_tier, or 'all'.
      - name: segment_value
        data_type: string
        description: Its value; 'all' for everyone, '(none)' where it is empty.
      - name: inactive_periods
        data_type: integer
        description: Length of the silence; 0 is active.
      - name: continuation_rate
        data_type: double
        description: The rate of reaching this length, over the last four periods.
      - name: churn_probability
        data_type: double
        description: The product of the later rates up to curve_limit; 1 from there on.
      - name: churn_probability_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: churn_probability_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: curve_limit
        data_type: integer
        description: The silence that counts as gone.
      - name: subscribers
        data_type: bigint
        description: Period ends at which a subscriber had this silence, and whose outcome is known.
      - name: cancellation_rate
        data_type: double
        description: The share of those who left within the horizon.
