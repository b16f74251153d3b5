# Lets a bare `dbt run` work from here, on the simulated demo. The package is in dbt_project/.
name: churnhouse
config-version: 2
profile: churnhouse
model-paths: [dbt_project/models, dbt_project/demo]
macro-paths: [dbt_project/macros]
test-paths: []

flags:
  send_anonymous_usage_stats: false

vars:
  churn_events: "{{ ref('demo_events') }}"
  churn_customers: "{{ ref('demo_customers') }}"
  churn_subscriptions: "{{ ref('demo_subscriptions') if target.name in ['subscriptions', 'lint'] }}"
  churn_campaigns: "{{ ref('demo_campaigns') }}"
  churn_segments: [channel, value_tier]
  churn_simulated: true

models:
  churnhouse:
    +meta:
      demo_customers: "{{ var('demo_customers', 5000) }}"
      demo_scenario: "{{ 'subscriptions' if target.name == 'subscriptions' else 'activity' }}"
