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
        data_type: date
        description: The as_of of the run that made the list.
      - name: customer_id
        data_type: string
        description: The customer, after aliases are merged.
      - name: contact_rank
        data_type: integer
        description: 1 has the highest expected gain.
      - name: arm
        data_type: string
        description: contact, or control for the holdout, which must not be contacted.
      - name: expected_gain
        data_type: double
        description: churn_probability × value × save_rate − cost; in customers if there is no money.
      - name: churn_probability
        data_type: double
        description: The score on that day.
      - name: value
        data_type: double
        description: The money that the customer brings in saved_horizons horizons; empty without money.
      - name: save_rate
        data_type: double
        description: The share of would-be leavers that a contact keeps.
      - name: save_rate_source
        data_type: string
        description: assumed (the setting) or measured (from campaigns and sent lists).
      - name: cost
        data_type: double
        description: contact_cost.
      - name: reason
        data_type: string
        description: The strongest reason for the score.
      - name: campaign_id
        data_type: string
        description: The list's name in churn_campaign_results.
      - name: sent_on
        data_type: date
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
        data_type: string
        description: From the campaigns input; or 'list of DATE', or 'all sent lists'.
      - name: arm
        data_type: string
        description: The treatment.
      - name: assigned_on
        data_type: date
        description: The first day of assignment.
      - name: customers
        data_type: bigint
        description: Treated members whose outcome is known.
      - name: control_customers
        data_type: bigint
        description: Control members whose outcome is known.
      - name: immature
        data_type: bigint
        description: Members of either group whose outcome window is still open.
      - name: not_at_risk
        data_type: bigint
        description: 'Members of either group who have no outcome: not at risk when assigned, or their window fell in an outage.'
      - name: churn_rate
        data_type: double
        description: The share of customers who left within the horizon.
      - name: control_churn_rate
        data_type: double
        description: The same for the control group.
      - name: effect
        data_type: double
        description: churn_rate minus control_churn_rate. Negative is good.
      - name: effect_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: effect_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: smallest_visible_effect
        data_type: double
        description: The true effect that groups of this size would detect four times in five.
      - name: customers_saved
        data_type: double
        description: −effect × customers.
      - name: save_rate
        data_type: double
        description: The share of would-be leavers that were kept.
      - name: net_value
        data_type: double
        description: customers_saved × a leaver's mean value, less the treatment's extra cost; empty without money.
      - name: rate_ratio
        data_type: double
        description: The posterior median of the arm's rate of leaving over the control's.
      - name: rate_ratio_low
        data_type: double
        description: Lower end of its 95% interval.
      - name: rate_ratio_high
        data_type: double
        description: Upper end of its 95% interval.
      - name: probability_of_benefit
        data_type: double
        description: The posterior probability that the ratio is below 1.
      - name: verdict
        data_type: string
        description: reduced churn, increased churn, no clear effect, too early, no control group, no treated group, nobody was at risk, or groups differ before the campaign.
      - name: differences
        data_type: string
        description: What the groups differed in beforehand.
