global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: cantabile
    # Compose's DNS gives an address for each replica. Elsewhere, list the replicas under static_configs.
    dns_sd_configs:
      - names: [cantabile]
        type: A
        port: 8080
