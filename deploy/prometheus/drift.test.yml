# promtool test rules drift.test.yml
# These rules look back a week, so they are evaluated in longer steps than the others.
rule_files: [alerts.yml]
evaluation_interval: 30m

tests:
  - name: Shares move by 0.2 in a week, or by 0.05, or on too few turns
    interval: 10m
    input_series:
      - series: belieftrack_turns_total{job="bad"}
        values: 0+1000x1020
      - series: belieftrack_turns_total{job="good"}
        values: 0+1000x1020
      - series: belieftrack_top_belief_sum{job="bad"}
        values: 0+800x500 400600+600x519
      - series: belieftrack_top_belief_sum{job="good"}
        values: 0+800x500 400750+750x519
      - series: belieftrack_unlisted_belief_sum{job="bad"}
        values: 0+100x500 50300+300x519
      - series: belieftrack_unlisted_belief_sum{job="good"}
        values: 0+100x500 50150+150x519
      - series: belieftrack_empty_lists_total{job="bad"}
        values: 0+100x500 50300+300x519
      - series: belieftrack_empty_lists_total{job="good"}
        values: 0+100x500 50150+150x519
      - series: belieftrack_turns_total{job="quiet"}
        values: 0+10x1020
      - series: belieftrack_top_belief_sum{job="quiet"}
        values: 0+8x500 4001+1x519
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackTopBeliefFell", alertstate="firing"})
        eval_time: 170h
        exp_samples: [{labels: '{job="bad"}', value: 1}]
      - expr: count by (job) (ALERTS{alertname="BelieftrackUnlistedRose", alertstate="firing"})
        eval_time: 170h
        exp_samples: [{labels: '{job="bad"}', value: 1}]
      - expr: count by (job) (ALERTS{alertname="BelieftrackEmptyListsRose", alertstate="firing"})
        eval_time: 170h
        exp_samples: [{labels: '{job="bad"}', value: 1}]
