global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: kiln
    authorization: {credentials_file: /run/secrets/metrics-token}
    dns_sd_configs:
      - {names: [kilnd], type: A, port: 7433}
