{#- The columns of each input and their roles; a trailing ! marks the required ones.
    It is JSON because the command line's file reader loads it too. -#}
{% macro input_specs_json() %}
{
    "events": {
        "customer_id": "id!", "occurred_at": "day!", "event_type": "text", "quantity": "number",
        "amount": "number", "event_id": "id"
    },
    "subscriptions": {
        "customer_id": "id!", "started_at": "day!", "ended_at": "day", "renews_at": "day",
        "cancelled_at": "day", "auto_renew": "flag", "plan": "text", "monthly_amount": "number",
        "end_reason": "text"
    },
    "lifetimes": {"customer_id": "id", "duration": "measure!", "churned": "flag!", "entry": "measure"},
    "customers": {"customer_id": "id!", "valid_from": "day", "signed_up_at": "day"},
    "labels": {"customer_id": "id!", "as_of_date": "day!", "churned": "flag!", "split": "text"},
    "campaigns": {
        "campaign_id": "id!", "customer_id": "id!", "assigned_at": "day!", "arm": "text!", "cost": "number"
    },
    "do_not_contact": {"customer_id": "id!"},
    "identities": {"alias_id": "id!", "customer_id": "id!"}
}
{% endmacro %}
