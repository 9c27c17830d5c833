# For hack/test-in-cluster.sh. Debian's Prometheus is built without Kubernetes discovery, so the
# test writes the Service's endpoints to a file, with the labels that the Operator would give them.
global:
  scrape_interval: 1s
scrape_configs:
  - job_name: deployment-controller
    honor_labels: true
    file_sd_configs:
      - files: [targets.json]
