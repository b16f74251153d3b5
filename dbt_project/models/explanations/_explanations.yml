version: 2

models:
  - name: churn_drivers
    description: What each model relies on.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_drivers_key
          arguments:
            columns: [model_name, method, path, feature, lag]
    columns:
      - name: model_name
        description: The model family.
      - name: method
        description: 'permutation: the fall in held-out C-index when the feature is shuffled.'
      - name: path
        description: The part of the input that the feature belongs to.
      - name: feature
        description: The feature. Your own columns appear as input:column.
      - name: lag
        description: Days before the snapshot.
      - name: importance
        description: By that method.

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
