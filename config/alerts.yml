# Prometheus alert rules. They expect the scrape job to be named "tensord".
# docs/operating.md says what to do about each, and alerts_test.yml tests them.
groups:
  - name: tensord
    rules:
      # An error's series is born at 1, which increase() alone would miss.
      - record: code:tensord_errors_total:increase5m
        expr: |
          sum without (op) (
            (tensord_errors_total unless last_over_time(tensord_errors_total[1h] offset 5m))
            or increase(tensord_errors_total[5m])
          )

      - alert: TensordDown
        expr: up{job="tensord"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The server is down, or refuses the scrape's key.

      - alert: TensordFaults
        expr: code:tensord_errors_total:increase5m{code=~"internal|outcome_unknown|store_unavailable|store_full"} > 0
        labels: {severity: critical}
        annotations:
          summary: Requests fail with {{ $labels.code }}. The log has the detail.

      - alert: TensordOverloaded
        expr: |
          sum without (code) (code:tensord_errors_total:increase5m{code=~"overloaded|deadline"})
            > 0.01 * sum without (op) (increase(tensord_requests_total{op!~"/healthz|/readyz|/metrics"}[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of requests lack memory or time.

      - alert: TensordStoreNearlyFull
        expr: tensord_store_bytes / (tensord_store_limit_bytes > 0) > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store holds over 90% of --max-store.

      - alert: TensordRefusingConnections
        expr: increase(tensord_connections_refused_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Connections are refused at --max-connections.

      - alert: TensordLosingLogLines
        expr: increase(tensord_log_dropped_lines_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The log is not being read fast enough, or cannot be written.
