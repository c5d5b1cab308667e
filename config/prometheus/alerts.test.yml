# promtool test rules config/prometheus/alerts.test.yml

rule_files: [alerts.yml]

tests:
  - name: a healthy replica, with a short restart and a few errors, raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="cantabile"}', values: 1x10 0 1x10}
      - {series: 'cantabile_healthy_workers{job="cantabile"}', values: 2x20}
      - {series: 'cantabile_batch_failures_total{job="cantabile"}', values: 0x20}
      - {series: 'cantabile_http_requests_total{job="cantabile",route="/translate",status="200"}', values: 0+1000x20}
      - {series: 'cantabile_http_requests_total{job="cantabile",route="/translate",status="429"}', values: 0+10x20}
      - {series: 'cantabile_http_requests_total{job="cantabile",route="/translate",status="504"}', values: 0+10x20}
      - {series: 'cantabile_queue_wait_seconds_bucket{job="cantabile",le="1"}', values: 0+100x20}
      - {series: 'cantabile_queue_wait_seconds_bucket{job="cantabile",le="+Inf"}', values: 0+100x20}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: a replica that is gone from discovery is down
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x5}
    alert_rule_test:
      - alertname: CantabileDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: cantabile, severity: critical}
            exp_annotations: {summary: "A replica does not answer, or none was found."}

  - name: each fault raises its alert, however many probes succeed
    interval: 1m
    input_series:
      - {series: 'up{job="cantabile"}', values: 0x20}
      - {series: 'cantabile_healthy_workers{job="cantabile"}', values: 0x20}
      - {series: 'cantabile_batch_failures_total{job="cantabile"}', values: 0x15 1x5}
      - {series: 'cantabile_http_requests_total{job="cantabile",route="/health",status="200"}', values: 0+9000x20}
      - {series: 'cantabile_http_requests_total{job="cantabile",route="/translate",status="200"}', values: 0+80x20}
      - {series: 'cantabile_http_requests_total{job="cantabile",route="/translate",status="429"}', values: 0+10x20}
      - {series: 'cantabile_http_requests_total{job="cantabile",route="/translate",status="500"}', values: 0+10x20}
      - {series: 'cantabile_queue_wait_seconds_bucket{job="cantabile",le="8"}', values: 0x20}
      - {series: 'cantabile_queue_wait_seconds_bucket{job="cantabile",le="16"}', values: 0+100x20}
      - {series: 'cantabile_queue_wait_seconds_bucket{job="cantabile",le="+Inf"}', values: 0+100x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="CantabileDown"}', value: 1}
          - {labels: '{alertname="CantabileModelNotRunning"}', value: 1}
          - {labels: '{alertname="CantabileFailing"}', value: 1}
          - {labels: '{alertname="CantabileRefusing"}', value: 1}
          - {labels: '{alertname="CantabileSlowQueue"}', value: 1}
          - {labels: '{alertname="CantabileLosingBatches"}', value: 1}
