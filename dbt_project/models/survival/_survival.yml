version: 2

models:
  - name: churn_survival_curves
    description: The Kaplan–Meier life table.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_survival_curves_key
          arguments:
            columns: [segment_name, segment_value, duration]
    columns:
      - name: segment_name
        data_type: string
        description: The attribute that splits the customers, value_tier, or 'all'.
      - name: segment_value
        data_type: string
        description: Its value; 'all' for everyone, '(none)' where it is empty.
      - name: duration
        data_type: double
        description: Days since the spell began, or the lifetimes table's unit.
      - name: at_risk
        data_type: bigint
        description: Lifetimes that had entered, and lasted at least this long.
      - name: churned
        data_type: bigint
        description: Those that ended in churn at this duration.
      - name: censored
        data_type: bigint
        description: Those last seen at this duration.
      - name: survival
        data_type: double
        description: The chance of lasting longer.
      - name: survival_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: survival_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: median_remaining
        data_type: double
        description: Time until half of those still here have left; empty if the curve never gets there.

  - name: churn_rates
    description: Bayesian rates of leaving, and each segment against the rest.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_rates_key
          arguments:
            columns: [segment_name, segment_value, tenure_band]
    columns:
      - name: segment_name
        data_type: string
        description: The attribute that splits the customers, value_tier, or 'all'.
      - name: segment_value
        data_type: string
        description: Its value; 'all' for everyone, '(none)' where it is empty.
      - name: tenure_band
        data_type: string
        description: Durations above the first number and up to the second, or 'all'.
      - name: tenure_from
        data_type: integer
        description: The first number, to sort by.
      - name: churned
        data_type: bigint
        description: Leavers.
      - name: exposure
        data_type: double
        description: Time at risk.
      - name: rate
        data_type: double
        description: The posterior mean of leavers per unit of time.
      - name: rate_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: rate_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: rate_ratio
        data_type: double
        description: The posterior median of this rate over the rest's; for 'all', adjusted for tenure.
      - name: rate_ratio_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: rate_ratio_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: probability_lower
        data_type: double
        description: The posterior chance that the ratio is below 1.
      - name: log_rank_p
        data_type: double
        description: The log-rank test against the rest.
      - name: prior_rate
        data_type: double
        description: The centre of the prior.
      - name: prior_sd
        data_type: double
        description: Its standard deviation, on the log scale.

  - name: churn_hazard_ratios
    description: Cox regression on what was known when each lifetime began.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_hazard_ratios_key
          arguments:
            columns: [feature]
    columns:
      - name: feature
        data_type: string
        description: A number, or a category as name=value.
      - name: compared_with
        data_type: string
        description: What the ratio is relative to.
      - name: hazard_ratio
        data_type: double
        description: How many times faster such customers leave, all else equal.
      - name: hazard_ratio_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: hazard_ratio_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: p_value
        data_type: double
        description: Against a ratio of 1.
      - name: proportional_hazards_p
        data_type: double
        description: If it is small, the ratio changes with tenure and this one is only an average.

  - name: churn_customer_survival
    description: Each current customer's chance of staying, from today.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_customer_survival_key
          arguments:
            columns: [customer_id, time_ahead]
    columns:
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: time_ahead
        data_type: double
        description: Days after as_of, or the lifetimes table's unit.
      - name: survival
        data_type: double
        description: The chance of not having left by then. At the horizon it is 1 minus churn_probability.
      - name: cluster
        data_type: integer
        description: Their cluster if the hybrid forest gives the curves; otherwise 1.

  - name: churn_forecast
    description: How many of today's customers will leave in each coming period.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_forecast_key
          arguments:
            columns: [segment_name, segment_value, period_start]
    columns:
      - name: segment_name
        data_type: string
        description: The attribute that splits the customers, value_tier, or 'all'.
      - name: segment_value
        data_type: string
        description: Its value; 'all' for everyone, '(none)' where it is empty.
      - name: period_start
        data_type: date
        description: First day of the period. Only its days after as_of count.
      - name: churners
        data_type: double
        description: Expected leavers.
      - name: churners_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: churners_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: revenue_lost
        data_type: double
        description: The revenue per 30 days that they bring now.
      - name: revenue_lost_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: revenue_lost_high
        data_type: double
        description: Upper end of its 95% interval.
