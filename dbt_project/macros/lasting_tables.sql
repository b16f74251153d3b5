{#- Each lasting table: its format, the key that a run replaces rows by, and the other columns that
    no row may lack. Raising the format of the fits retrains: do so when a feature changes its
    meaning. Raising another needs a migration. It is JSON because the command line loads it too. -#}
{% macro lasting_tables_json() %}
{
    "churn_int_fits": {"format": 1, "key": "model_id", "needs": ["generation", "status", "trained_through_day"]},
    "churn_score_history": {"format": 1, "key": "as_of_date", "needs": ["customer_id", "churn_probability"]},
    "churn_int_contact_history": {"format": 1, "key": "list_day", "needs": ["contact_rank"]},
    "churn_int_published_runs": {"format": 1, "key": "as_of", "needs": ["input", "row_count", "published_at"]}
}
{% endmacro %}
