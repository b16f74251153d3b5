version: 2

models:
  - name: churn_drivers
    description: What each model relies on. These are associations, not causes.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_drivers_key
          arguments:
            columns: [model_name, method, path, feature, lag]
    columns:
      - name: model_name
        data_type: string
        description: The model family.
      - name: method
        data_type: string
        description: saliency (bla), time_filter and measure_filter (cnn), gain (xgboost) or permutation (forest); docs/actions.md says how to read each.
      - name: path
        data_type: string
        description: 'The part of the input: activity, status, dynamic, static or features.'
      - name: feature
        data_type: string
        description: The feature, event type or measure. Your own columns appear as input:column.
      - name: lag
        data_type: integer
        description: Days before the snapshot; the fewest, where a cell covers several.
      - name: importance
        data_type: double
        description: By that method.
      - name: spread
        data_type: double
        description: The standard deviation over the CNN's ten starts.

  - name: churn_patterns
    description: The grid of activity that most excites each hidden unit of the two autoencoders.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_patterns_key
          arguments:
            columns: [cohort, unit, feature, lag]
    columns:
      - name: cohort
        data_type: string
        description: 'churned or retained: whose activity the autoencoder learned.'
      - name: unit
        data_type: integer
        description: 1 to 3, strongest first.
      - name: feature
        data_type: string
        description: The event type or measure.
      - name: lag
        data_type: integer
        description: Days before the snapshot.
      - name: intensity
        data_type: double
        description: From 0 to 1, on one scale for all six patterns.

  - name: churn_score_reasons
    description: Up to three things that go with each customer's risk, by the champion's own measure.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_score_reasons_key
          arguments:
            columns: [customer_id, as_of_date, reason_rank]
    columns:
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: as_of_date
        data_type: date
        description: That of the score.
      - name: reason_rank
        data_type: integer
        description: 1 is the strongest.
      - name: feature
        data_type: string
        description: A group of related features, such as recent_activity, event_type:support or customers:country.
      - name: contribution
        data_type: double
        description: How much lower churn_probability would be if that group were typical.
      - name: value
        data_type: string
        description: The customer's figure in the sentence, as text.
      - name: typical_value
        data_type: string
        description: 'What it is compared with: the median or commonest among those at risk, the mean for an event type, or the customer''s own usual gap.'
      - name: reason
        data_type: string
        description: A sentence. It states an association, not a cause.

  - name: churn_clusters
    description: The hybrid forest's clusters.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_clusters_key
          arguments:
            columns: [cluster, feature]
    columns:
      - name: cluster
        data_type: integer
        description: Numbered from 1.
      - name: feature
        data_type: string
        description: The feature.
      - name: customers
        data_type: bigint
        description: Training customers whose latest example is in the cluster.
      - name: typical_value
        data_type: string
        description: Their median, or their commonest category.
      - name: typical_number
        data_type: double
        description: The median, as a number.
