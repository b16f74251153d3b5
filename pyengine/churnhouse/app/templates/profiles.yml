churnhouse:
  target: local
  outputs:
    local:
      type: duckdb
      path: build.duckdb
      threads: 2
      config_options:
        autoinstall_known_extensions: false
      plugins:
        - module: churnhouse_udfs.plugin
    # dbt run --target spark. It needs Java and the extra `spark`; see docs/spark.md.
    spark:
      type: churnhouse_spark
      schema: churn
      threads: 4
