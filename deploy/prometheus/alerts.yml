# A page means that callers are affected now. Each alert has a section in docs/runbook.md.
groups:
  - name: belieftrack-service
    rules:
      - alert: BelieftrackNoWorkerReady
        # A rebalance makes every worker unready for seconds, not minutes.
        expr: (max by (job) (belieftrack_ready) == 0) or absent(belieftrack_ready)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No worker is ready, so no beliefs are published.
          runbook: docs/runbook.md#belieftracknoworkerready

      - alert: BelieftrackWorkerStalled
        # Past the point where the liveness probe should have restarted it. Zero is start-up.
        expr: time() - (belieftrack_last_progress_timestamp_seconds > 0) > 180
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A worker has made no progress for three minutes.
          runbook: docs/runbook.md#belieftrackworkerstalled

      - alert: BelieftrackSlowBeliefs
        # A quarter of a second more before each prompt is a pause that callers notice.
        expr: |
          histogram_quantile(0.99,
            sum by (job, le) (rate(belieftrack_event_to_belief_seconds_bucket[2m]))) > 0.25
        for: 5m
        labels: {severity: page}
        annotations:
          summary: More than 1% of beliefs take over 250 ms.
          runbook: docs/runbook.md#belieftrackslowbeliefs

      - alert: BelieftrackBacklog
        # Five seconds of work makes a belief useless to a live call. The floor passes over
        # a batch in flight on a quiet system.
        expr: |
          (sum by (job) (belieftrack_lag_events) > 100)
            > 5 * sum by (job) (rate(belieftrack_events_total[2m]))
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The workers are more than five seconds behind.
          runbook: docs/runbook.md#belieftrackbacklog

  - name: belieftrack-workers
    rules:
      - alert: BelieftrackWorkerDown
        # Longer than a restart. The others have taken its partitions, so it is no page.
        expr: up{job=~".*belieftrack.*"} == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: A worker cannot be scraped.
          runbook: docs/runbook.md#belieftrackworkerdown

      - alert: BelieftrackSlowRecovery
        # Most calls in its partitions will have ended by then without their beliefs.
        expr: belieftrack_ready == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A worker has been joining or recovering for five minutes.
          runbook: docs/runbook.md#belieftrackslowrecovery

      - alert: BelieftrackRebalancing
        # A rolling restart of twelve workers makes 24 rebalances, and then stops.
        expr: max by (job) (increase(belieftrack_rebalances_total[10m])) > 3
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Partitions keep changing owner.
          runbook: docs/runbook.md#belieftrackrebalancing

      - alert: BelieftrackReloadFailed
        # The wait lets a file that was caught half copied be read again.
        expr: max by (job) (belieftrack_reload_failed) == 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A new directory or model is broken, and the old one is still serving.
          runbook: docs/runbook.md#belieftrackreloadfailed

      - alert: BelieftrackMixedVersions
        # Longer than a reload or a rolling update takes.
        expr: |
          count by (job) (count by (job, release, directory, model) (belieftrack_version_info)) > 1
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Workers differ in release, directory or model.
          runbook: docs/runbook.md#belieftrackmixedversions

  - name: belieftrack-events
    rules:
      - alert: BelieftrackInternalFault
        # One is enough: a good event met a bug.
        expr: sum by (job) (increase(belieftrack_dead_letters_total{reason="internal"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: An event was dead-lettered by a fault in belieftrack.
          runbook: docs/runbook.md#belieftrackinternalfault

      - alert: BelieftrackInvalidEvents
        # At 1% of events, about one five-turn call in ten loses half of a turn.
        expr: |
          sum by (job) (rate(belieftrack_dead_letters_total{reason="invalid"}[5m]))
            / sum by (job) (rate(belieftrack_events_total[5m])) > 0.01
        for: 10m
        labels: {severity: page}
        annotations:
          summary: More than 1% of events are refused.
          runbook: docs/runbook.md#belieftrackinvalidevents

      - alert: BelieftrackMissingEvents
        # At 1% of turns, about one five-turn call in twenty waits for a timeout.
        expr: |
          sum by (job) (rate(belieftrack_turn_timeouts_total[5m]))
            / sum by (job) (rate(belieftrack_turns_total[5m])) > 0.01
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: More than 1% of turns wait for an event that does not come in time.
          runbook: docs/runbook.md#belieftrackmissingevents

  # Each hour is set against the same hour a week before, since callers differ by hour and by day.
  # With 1,000 turns in each, chance moves the difference of two shares by about 0.02.
  - name: belieftrack-drift
    rules:
      - record: job:belieftrack_turns:increase1h_enough
        expr: sum by (job) (increase(belieftrack_turns_total[1h])) >= 1000
      - record: job:belieftrack_top_belief:mean1h
        expr: |
          sum by (job) (increase(belieftrack_top_belief_sum[1h]))
            / job:belieftrack_turns:increase1h_enough
      - record: job:belieftrack_unlisted_belief:mean1h
        expr: |
          sum by (job) (increase(belieftrack_unlisted_belief_sum[1h]))
            / job:belieftrack_turns:increase1h_enough
      - record: job:belieftrack_empty_lists:ratio1h
        expr: |
          sum by (job) (increase(belieftrack_empty_lists_total[1h]))
            / job:belieftrack_turns:increase1h_enough

      - alert: BelieftrackTopBeliefFell
        expr: job:belieftrack_top_belief:mean1h offset 1w - job:belieftrack_top_belief:mean1h > 0.1
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: The mean top belief is 0.1 lower than a week ago.
          runbook: docs/runbook.md#belieftracktopbelieffell

      - alert: BelieftrackUnlistedRose
        expr: |
          job:belieftrack_unlisted_belief:mean1h
            - job:belieftrack_unlisted_belief:mean1h offset 1w > 0.1
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: The mean belief in an unlisted caller is 0.1 higher than a week ago.
          runbook: docs/runbook.md#belieftrackunlistedrose

      - alert: BelieftrackEmptyListsRose
        expr: |
          job:belieftrack_empty_lists:ratio1h - job:belieftrack_empty_lists:ratio1h offset 1w > 0.1
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: The share of empty lists is 0.1 higher than a week ago.
          runbook: docs/runbook.md#belieftrackemptylistsrose
