# promtool test rules alerts.test.yml
# In each case the job `bad` is just over the threshold, and the job `good` just under it.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: Nothing is scraped
    interval: 1m
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackNoWorkerReady", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{}', value: 1}]

  - name: Workers stay unready, or only rebalance
    interval: 1m
    input_series:
      - series: belieftrack_ready{job="bad"}
        values: 0x6
      - series: belieftrack_ready{job="good"}
        values: 0 0 1 1 1 0 0
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackNoWorkerReady", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{job="bad"}', value: 1}]
      - expr: count by (job) (ALERTS{alertname="BelieftrackSlowRecovery", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: A worker stalls, or is starting
    interval: 1m
    input_series:
      - series: belieftrack_last_progress_timestamp_seconds{job="bad"}
        values: 1x6
      - series: belieftrack_last_progress_timestamp_seconds{job="good"}
        values: 0x6
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackWorkerStalled", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: 2% of beliefs are slow, or 0.5%
    interval: 1m
    input_series:
      - series: belieftrack_event_to_belief_seconds_bucket{job="bad", le="0.25"}
        values: 0+980x10
      - series: belieftrack_event_to_belief_seconds_bucket{job="good", le="0.25"}
        values: 0+995x10
      - series: belieftrack_event_to_belief_seconds_bucket{job="bad", le="0.5"}
        values: 0+1000x10
      - series: belieftrack_event_to_belief_seconds_bucket{job="good", le="0.5"}
        values: 0+1000x10
      - series: belieftrack_event_to_belief_seconds_bucket{job="bad", le="+Inf"}
        values: 0+1000x10
      - series: belieftrack_event_to_belief_seconds_bucket{job="good", le="+Inf"}
        values: 0+1000x10
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackSlowBeliefs", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: Six seconds of backlog, or four
    interval: 1m
    input_series:
      - series: belieftrack_lag_events{job="bad"}
        values: 600x10
      - series: belieftrack_lag_events{job="good"}
        values: 400x10
      - series: belieftrack_events_total{job="bad"}
        values: 0+6000x10
      - series: belieftrack_events_total{job="good"}
        values: 0+6000x10
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackBacklog", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: A backlog that does not move, or a few events at rest
    interval: 1m
    input_series:
      - series: belieftrack_lag_events{job="bad"}
        values: 600x10
      - series: belieftrack_lag_events{job="good"}
        values: 50x10
      - series: belieftrack_events_total{job="bad"}
        values: 0x10
      - series: belieftrack_events_total{job="good"}
        values: 0x10
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackBacklog", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: A worker stays down, or restarts
    interval: 1m
    input_series:
      - series: up{job="belieftrack-bad"}
        values: 0x6
      - series: up{job="belieftrack-good"}
        values: 1 1 1 1 0 0 0
      - series: up{job="another-service"}
        values: 0x6
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackWorkerDown", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{job="belieftrack-bad"}', value: 1}]

  - name: Rebalances go on, or end with a rolling restart
    interval: 1m
    input_series:
      - series: belieftrack_rebalances_total{job="bad"}
        values: 0+1x40
      - series: belieftrack_rebalances_total{job="good"}
        values: 0+2x12 24x27
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackRebalancing", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: A file stays broken, or is mended
    interval: 1m
    input_series:
      - series: belieftrack_reload_failed{job="bad"}
        values: 1x11
      - series: belieftrack_reload_failed{job="good"}
        values: 1x5 0x5
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackReloadFailed", alertstate="firing"})
        eval_time: 11m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: Workers go on differing, or catch up
    interval: 1m
    input_series:
      - series: belieftrack_version_info{job="bad", directory="new"}
        values: 1x31
      - series: belieftrack_version_info{job="good", directory="new"}
        values: 1x31
      - series: belieftrack_version_info{job="bad", directory="old"}
        values: 1x31
      - series: belieftrack_version_info{job="good", directory="old"}
        values: 1x10 stale
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackMixedVersions", alertstate="firing"})
        eval_time: 31m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: One internal fault, or none lately
    interval: 1m
    input_series:
      - series: belieftrack_dead_letters_total{job="bad", reason="internal"}
        values: 0 0 1 1
      - series: belieftrack_dead_letters_total{job="good", reason="internal"}
        values: 1 1 1 1
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackInternalFault", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: 2% of events are invalid, or 0.5%
    interval: 1m
    input_series:
      - series: belieftrack_dead_letters_total{job="bad", reason="invalid"}
        values: 0+20x15
      - series: belieftrack_dead_letters_total{job="good", reason="invalid"}
        values: 0+5x15
      - series: belieftrack_events_total{job="bad"}
        values: 0+1000x15
      - series: belieftrack_events_total{job="good"}
        values: 0+1000x15
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackInvalidEvents", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{job="bad"}', value: 1}]

  - name: 2% of turns time out, or 0.5%
    interval: 1m
    input_series:
      - series: belieftrack_turn_timeouts_total{job="bad"}
        values: 0+20x15
      - series: belieftrack_turn_timeouts_total{job="good"}
        values: 0+5x15
      - series: belieftrack_turns_total{job="bad"}
        values: 0+1000x15
      - series: belieftrack_turns_total{job="good"}
        values: 0+1000x15
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BelieftrackMissingEvents", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{job="bad"}', value: 1}]
