name: my_churn
config-version: 2
profile: churnhouse

flags:
  send_anonymous_usage_stats: false
  # Without this, dbt warns about each package model that reads one of yours.
  require_ref_prefers_node_package_to_root: true

vars:
  churn_events: "{{ ref('events') }}"
  # churn_subscriptions: "{{ ref('subscriptions') }}"
  # churn_customers: "{{ ref('customers') }}"
  churn_horizon_days: 30
  churn_publish_dir: results
