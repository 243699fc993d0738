# Example alert rules for Prometheus. Name this file under rule_files, and fit the thresholds to your traffic.
groups:
  - name: uniques
    rules:
      - alert: UniquesDown
        expr: up{job="uniques"} == 0 or uniques_store_up == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} is down, or cannot read its store."

      - alert: UniquesFailing
        expr: sum(rate(uniques_requests_total{status=~"5.."}[5m])) > 0.01 * sum(rate(uniques_requests_total[5m]))
        for: 5m
        annotations:
          summary: Over 1% of requests fail, or are refused for want of room.

      # A server starts at 0, so the latest time is taken over all servers and the last day.
      - alert: UniquesStreamSilent
        expr: time() - (max by (stream) (max_over_time(uniques_stream_last_event_timestamp_seconds[1d])) > 0) > 3600
        annotations:
          summary: "{{ $labels.stream }} has had no event for an hour."

      - alert: UniquesEventsRejected
        expr: sum by (stream) (rate(uniques_stream_rejected_total[10m])) > 0.01 * sum by (stream) (rate(uniques_stream_events_total[10m]))
        for: 10m
        annotations:
          summary: "Over 1% of the events of {{ $labels.stream }} are rejected."

      - alert: UniquesEventsWithoutID
        expr: sum by (stream) (rate(uniques_stream_no_id_total[10m])) > 0.5 * sum by (stream) (rate(uniques_stream_events_total[10m]))
        for: 10m
        annotations:
          summary: "Most events of {{ $labels.stream }} have no id, as when a sender has renamed the field."

      - alert: UniquesValuesPastLimit
        expr: sum by (stream) (increase(uniques_stream_values_past_limit_total[1h])) > 0
        annotations:
          summary: "A dimension of {{ $labels.stream }} has passed max_values, so some of its rows are missing."

      - alert: UniquesStoreFilling
        expr: uniques_store_free_bytes < 0.2 * uniques_store_bytes or predict_linear(uniques_store_free_bytes[6h], 86400) < 0
        for: 30m
        annotations:
          summary: "The store of {{ $labels.instance }} is nearly full, or will be within a day."

      - alert: UniquesStoreDamaged
        expr: uniques_store_damaged_files > 0
        annotations:
          summary: "A file of the store of {{ $labels.instance }} is damaged; run uniques check."

      - alert: UniquesBackupOld
        expr: time() - max(uniques_last_backup_timestamp_seconds) > 26 * 3600
        for: 10m
        annotations:
          summary: There has been no whole backup for over a day.
