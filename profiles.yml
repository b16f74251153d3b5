# One target for each scenario of the demo, and a small one that `make lint` compiles against.
churnhouse:
  target: activity
  outputs:
    activity: &duckdb
      type: duckdb
      path: demo_activity.duckdb
      threads: 2
      config_options:
        autoinstall_known_extensions: false
      plugins:
        - module: churnhouse_udfs.plugin
    subscriptions:
      <<: *duckdb
      path: demo_subscriptions.duckdb
    lint:
      <<: *duckdb
      path: demo_lint.duckdb
    # The activity scenario, on a local Spark session.
    spark:
      type: churnhouse_spark
      schema: churn
      threads: 4
