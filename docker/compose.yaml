# GRAFANA_PASSWORD=... docker compose -f docker/compose.yaml up
# Every port is published to this machine alone: the service on 8080, Prometheus on 9090 and Grafana on 3000.

name: cantabile

services:
  cantabile:
    build: {context: .., dockerfile: docker/Dockerfile}
    image: cantabile
    ports: ["127.0.0.1:8080:8080"]
    environment:
      CANTABILE_API_KEYS: ${CANTABILE_API_KEYS:-}
      CANTABILE_LOG_FORMAT: json
    read_only: true
    cap_drop: [ALL]
    # Above timeouts.shutdown_seconds.
    stop_grace_period: 30s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../config/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's admin}
    volumes:
      - ../config/grafana/provisioning:/etc/grafana/provisioning:ro
      - ../config/grafana/dashboard.json:/etc/grafana/dashboards/cantabile.json:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

volumes:
  prometheus:
  grafana:
