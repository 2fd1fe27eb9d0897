global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Each replica counts only its own requests, so the scrapes go around the proxy.
  - job_name: tensord
    authorization: {credentials_file: /run/secrets/read-key}
    static_configs:
      - targets: ["tensord-1:8080", "tensord-2:8080"]
