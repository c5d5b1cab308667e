apiVersion: 1
providers:
  - name: Cantabile
    options: {path: /etc/grafana/dashboards}
