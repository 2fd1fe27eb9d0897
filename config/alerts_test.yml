# promtool test rules config/alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: Each alert fires, and the very first fault is enough
    interval: 1m
    input_series:
      - {series: 'up{job="tensord"}', values: 0x20}
      - {series: 'tensord_errors_total{op="mean",code="internal"}', values: _x18 1 1 1}
      - {series: 'tensord_errors_total{op="mean",code="overloaded"}', values: 0+2x20}
      - {series: 'tensord_requests_total{op="mean"}', values: 0+100x20}
      - {series: 'tensord_requests_total{op="/healthz"}', values: 0+1000x20}
      - {series: tensord_store_bytes, values: 95x20}
      - {series: tensord_store_limit_bytes, values: 100x20}
      - {series: tensord_connections_refused_total, values: 0+1x20}
      - {series: tensord_log_dropped_lines_total, values: 0+1x20}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 20m
        exp_samples: [{value: 6}]

  - name: None fires for an old fault, clients' mistakes, a rare 503 or a store with no limit
    interval: 1m
    input_series:
      - {series: 'up{job="tensord"}', values: 1x20}
      - {series: 'tensord_errors_total{op="mean",code="internal"}', values: 1x20}
      - {series: 'tensord_errors_total{op="mean",code="bad_axis"}', values: 0+500x20}
      - {series: 'tensord_errors_total{op="mean",code="overloaded"}', values: 0+2x20}
      - {series: 'tensord_requests_total{op="mean"}', values: 0+1000x20}
      - {series: tensord_store_bytes, values: 95x20}
      - {series: tensord_store_limit_bytes, values: 0x20}
      - {series: tensord_connections_refused_total, values: 7x20}
      - {series: tensord_log_dropped_lines_total, values: 7x20}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 20m
        exp_samples: []
