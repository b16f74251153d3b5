"""SQL-first churn analytics on dbt and DuckDB."""
