version: 2

models:
  - name: churn_contact_list
    description: Whom to contact. Every list is kept, and survives a full refresh.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_contact_list_key
          arguments:
            columns: [as_of_date, customer_id]
    columns:
      - name: as_of_date
        description: The as_of of the run that made the list.
      - name: customer_id
        description: The customer, after aliases are merged.
      - name: contact_rank
        description: 1 has the highest expected gain.
      - name: arm
        description: contact, or control for the holdout, which must not be contacted.
      - name: expected_gain
        description: churn_probability × value × save_rate − cost; in customers if there is no money.
      - name: churn_probability
        description: The score on that day.
      - name: value
        description: The money that the customer brings in saved_horizons horizons; empty without money.
      - name: save_rate
        description: The share of would-be leavers that a contact keeps.
      - name: save_rate_source
        description: assumed (the setting) or measured (from campaigns and sent lists).
      - name: cost
        description: contact_cost.
      - name: reason
        description: The strongest reason for the score.
      - name: campaign_id
        description: The list's name in churn_campaign_results.
      - name: sent_on
        description: The as_of of the run that marked the list as sent; empty if none has.

  - name: churn_campaign_results
    description: Each treatment of a campaign or sent list, against its control group.
    data_tests:
      - churnhouse.churn_unique_key:
          name: churn_campaign_results_key
          arguments:
            columns: [campaign_id, arm]
    columns:
      - name: campaign_id
        description: From the campaigns input; or 'list of DATE', or 'all sent lists'.
      - name: arm
        description: The treatment.
      - name: assigned_on
        description: The first day of assignment.
      - name: customers
        description: Treated members whose outcome is known.
      - name: control_customers
        description: Control members whose outcome is known.
      - name: immature
        description: Members of either group whose outcome window is still open.
      - name: not_at_risk
        description: 'Members of either group who have no outcome: not at risk when assigned, or their window fell in an outage.'
      - name: churn_rate
        description: The share of customers who left within the horizon.
      - name: control_churn_rate
        description: The same for the control group.
      - name: effect
        description: churn_rate minus control_churn_rate. Negative is good.
      - name: effect_low
        description: Lower end of its 95% interval.
      - name: effect_high
        description: Upper end of its 95% interval.
      - name: smallest_visible_effect
        description: The true effect that groups of this size would detect four times in five.
      - name: customers_saved
        description: −effect × customers.
      - name: save_rate
        description: The share of would-be leavers that were kept.
      - name: net_value
        description: customers_saved × a leaver's mean value, less the treatment's extra cost; empty without money.
      - name: rate_ratio
        description: The posterior median of the arm's rate of leaving over the control's.
      - name: rate_ratio_low
        description: Lower end of its 95% interval.
      - name: rate_ratio_high
        description: Upper end of its 95% interval.
      - name: probability_of_benefit
        description: The posterior probability that the ratio is below 1.
      - name: verdict
        description: reduced churn, increased churn, no clear effect, too early, no control group, no treated group, nobody was at risk, or groups differ before the campaign.
      - name: differences
        description: What the groups differed in beforehand.
