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
        description: The model family.
      - name: method
        description: saliency (bla), time_filter and measure_filter (cnn), gain (xgboost) or permutation (forest); docs/actions.md says how to read each.
      - name: path
        description: 'The part of the input: activity, status, dynamic, static or features.'
      - name: feature
        description: The feature, event type or measure. Your own columns appear as input:column.
      - name: lag
        description: Days before the snapshot; the fewest, where a cell covers several.
      - name: importance
        description: By that method.
      - name: spread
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
        description: 'churned or retained: whose activity the autoencoder learned.'
      - name: unit
        description: 1 to 3, strongest first.
      - name: feature
        description: The event type or measure.
      - name: lag
        description: Days before the snapshot.
      - name: intensity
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
        description: The customer, after aliases are merged.
      - name: as_of_date
        description: That of the score.
      - name: reason_rank
        description: 1 is the strongest.
      - name: feature
        description: A group of related features, such as recent_activity, event_type:support or customers:country.
      - name: contribution
        description: How much lower churn_probability would be if that group were typical.
      - name: value
        description: The customer's figure in the sentence, as text.
      - name: typical_value
        description: 'What it is compared with: the median or commonest among those at risk, the mean for an event type, or the customer''s own usual gap.'
      - name: reason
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
        description: Numbered from 1.
      - name: feature
        description: The feature.
      - name: customers
        description: Training customers whose latest example is in the cluster.
      - name: typical_value
        description: Their median, or their commonest category.
      - name: typical_number
        description: The median, as a number.
