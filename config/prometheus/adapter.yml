# A rule for prometheus-adapter, which gives the autoscaler in docker/kubernetes.yaml each pod's queue depth.
rules:
  - seriesQuery: cantabile_queue_lines{namespace!="",pod!=""}
    resources:
      overrides:
        namespace: {resource: namespace}
        pod: {resource: pod}
    metricsQuery: sum by (<<.GroupBy>>) (avg_over_time(<<.Series>>{<<.LabelMatchers>>}[1m]))
