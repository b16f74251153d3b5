version: 2

models:
  - name: churn_scores
    description: The champion's score for each customer at risk.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_scores_key
          arguments:
            columns: [customer_id, as_of_date]
    columns:
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: as_of_date
        data_type: date
        description: 'The last day that the score draws on: as_of, or the label''s own date.'
      - name: horizon_days
        data_type: integer
        description: How far ahead it looks; for a lifetimes table, in that table's unit.
      - name: churn_probability
        data_type: double
        description: The chance of leaving within the horizon.
      - name: risk_rank
        data_type: integer
        description: 1 is the likeliest to leave.
      - name: days_inactive
        data_type: integer
        description: Days since the last qualifying event.
      - name: value_at_risk
        data_type: double
        description: churn_probability times the money that the customer brings in one horizon; empty without money.
      - name: median_remaining
        data_type: double
        description: Time until the survival curve reaches one half; empty if that is beyond 36 horizons.
      - name: expected_remaining
        data_type: double
        description: The area under the curve over 36 horizons.
      - name: expected_value
        data_type: double
        description: The money expected over that time, discounted at discount_rate.
      - name: model_name
        data_type: string
        description: The model family.
      - name: model_id
        data_type: string
        description: The fit; see churn_models.

  - name: churn_predictions
    description: Every current model's score for each customer at risk.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_predictions_key
          arguments:
            columns: [customer_id, as_of_date, model_name]
    columns:
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: as_of_date
        data_type: date
        description: The last day that the score draws on.
      - name: model_name
        data_type: string
        description: The model family.
      - name: model_id
        data_type: string
        description: The fit; see churn_models.
      - name: churn_probability
        data_type: double
        description: The chance of leaving within the horizon.

  - name: churn_score_history
    description: Every score ever published, with what then happened. It survives a full refresh.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_score_history_key
          arguments:
            columns: [customer_id, as_of_date]
    columns:
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: as_of_date
        data_type: date
        description: The last day that the score drew on.
      - name: horizon_days
        data_type: integer
        description: How far ahead it looked.
      - name: churn_probability
        data_type: double
        description: The score.
      - name: model_id
        data_type: string
        description: The fit; see churn_models.
      - name: churned
        data_type: boolean
        description: The outcome, once it is known.
      - name: label_rule_hash
        data_type: string
        description: Identifies the definition of churn that the score was made for.
      - name: format_version
        data_type: integer
        description: The format that the row is stored in.

  - name: churn_models
    description: Every fit, and each family that could not be trained in this run.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_models_key
          arguments:
            columns: [model_id]
    columns:
      - name: model_id
        data_type: string
        description: The family and a hash of the fit.
      - name: model_name
        data_type: string
        description: The model family.
      - name: status
        data_type: string
        description: trained (scores today), retired, pruned (retired and deleted), rejected (worse than the incumbent), skipped, or failed.
      - name: reason
        data_type: string
        description: Why it was skipped or failed, or what to know when reading it.
      - name: trained_through
        data_type: date
        description: The as_of of the run that trained it.
      - name: is_champion
        data_type: boolean
        description: Its scores are those of churn_scores.
      - name: gives_curves
        data_type: boolean
        description: It is the forest behind churn_customer_survival.
      - name: provider
        data_type: string
        description: What ran it in this run, such as CPUExecutionProvider.
      - name: trained_at
        data_type: timestamp
        description: When it was trained, in UTC.
      - name: examples
        data_type: bigint
        description: Labelled snapshots that it learned from.
      - name: details
        data_type: string
        description: What tuning chose, as JSON.
      - name: definition_hash
        data_type: string
        description: Identifies the settings that it was trained under.
