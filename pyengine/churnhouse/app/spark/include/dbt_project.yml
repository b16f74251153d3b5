name: dbt_churnhouse_spark
config-version: 2
macro-paths: [macros]
