apiVersion: 1
providers:
  - name: belieftrack
    type: file
    options:
      path: /etc/grafana/dashboards
