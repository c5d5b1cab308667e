groups:
  - name: cantabile
    rules:
      - alert: CantabileDown
        expr: up{job="cantabile"} == 0 or absent(up{job="cantabile"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A replica does not answer, or none was found.

      - alert: CantabileModelNotRunning
        expr: cantabile_healthy_workers == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No worker can run the models. The log has the cause.

      - alert: CantabileFailing
        expr: >-
          sum by (job) (rate(cantabile_http_requests_total{status=~"5..", route!="/ready"}[5m]))
          / sum by (job) (rate(cantabile_http_requests_total{route!~"/health|/ready|/metrics"}[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 2% of requests fail or pass their deadline.

      - alert: CantabileRefusing
        expr: >-
          sum by (job) (rate(cantabile_http_requests_total{status="429"}[5m]))
          / sum by (job) (rate(cantabile_http_requests_total{route!~"/health|/ready|/metrics"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of requests find the queue full. Add replicas.

      - alert: CantabileSlowQueue
        expr: histogram_quantile(0.5, sum by (job, le) (rate(cantabile_queue_wait_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Half of all lines wait more than 5 seconds for a worker. Add replicas.

      - alert: CantabileLosingBatches
        expr: increase(cantabile_batch_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A batch was lost to a panic or a runtime error. The log has the cause.
