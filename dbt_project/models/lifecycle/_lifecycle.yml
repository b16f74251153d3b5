version: 2

models:
  - name: churn_activity
    description: Whether each customer was active in each complete period.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_activity_key
          arguments:
            columns: [customer_id, period_start]
    columns:
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: period_start
        data_type: date
        description: First day of the period.
      - name: is_active
        data_type: boolean
        description: The period has a qualifying event.
      - name: inactive_periods
        data_type: integer
        description: 0 when active, then counts up through a silence; -1 before the first activity seen.

  - name: churn_spells
    description: Each unbroken stretch of being a customer.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_spells_key
          arguments:
            columns: [customer_id, spell_number]
    columns:
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: spell_number
        data_type: integer
        description: 1 for the customer's first spell.
      - name: started_on
        data_type: date
        description: Its first day.
      - name: ended_on
        data_type: date
        description: The first day that it does not cover; empty while active.
      - name: status
        data_type: string
        description: active, in_grace (ended, but may still be renewed), churned, or completed (ended for one of non_churn_reasons).
      - name: end_reason
        data_type: string
        description: The reason on the subscription row that ended last.

  - name: churn_cohorts
    description: Retention by the period in which customers began.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_cohorts_key
          arguments:
            columns: [segment_name, segment_value, cohort_start, age]
    columns:
      - name: segment_name
        data_type: string
        description: The attribute that splits the customers, value_tier, or 'all'.
      - name: segment_value
        data_type: string
        description: Its value; 'all' for everyone, '(none)' where it is empty.
      - name: cohort_start
        data_type: date
        description: First day of the period of the first spell.
      - name: age
        data_type: integer
        description: Periods since then.
      - name: customers
        data_type: bigint
        description: Size of the cohort.
      - name: retained
        data_type: bigint
        description: Those subscribed on the period's last day or, without subscriptions, active in it.
      - name: retention_rate
        data_type: double
        description: retained / customers; empty if the period is not complete.
      - name: is_complete
        data_type: boolean
        description: The period has ended, and its activity was tracked.
      - name: average_retention_rate
        data_type: double
        description: All the segment's cohorts at this age, with their counts pooled.

  - name: churn_revenue_movements
    description: How monthly recurring revenue moved from one period's last day to the next.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_revenue_movements_key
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
        description: First day of the period.
      - name: opening
        data_type: double
        description: The previous period's closing.
      - name: new
        data_type: double
        description: From customers who pay for the first time.
      - name: expansion
        data_type: double
        description: Increases from paying customers.
      - name: reactivated
        data_type: double
        description: From customers who had paid before, then nothing.
      - name: contraction
        data_type: double
        description: Decreases from customers who still pay.
      - name: churned
        data_type: double
        description: Lost from customers who now pay nothing.
      - name: completed
        data_type: double
        description: Lost to spells that ended for one of non_churn_reasons.
      - name: closing
        data_type: double
        description: Revenue on the period's last day.
      - name: is_provisional
        data_type: boolean
        description: Customers who left in this period may still be in grace, and are then still counted.
      - name: gross_retention
        data_type: double
        description: The share of opening left after contraction, churned and completed.
      - name: net_retention
        data_type: double
        description: The same, with expansion added.
