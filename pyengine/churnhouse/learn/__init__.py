"""Models and their training: arrays in, arrays out. No SQL and no dbt."""
