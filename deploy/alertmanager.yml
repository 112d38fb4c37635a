# Has Alertmanager tell an IACP hub what fires. Change the address, and put the token beside this file:
# iacp token create alertmanager --role webhook > iacp-webhook-token
route:
  receiver: nobody
  routes:
    # In a configuration of your own, put this route first.
    - receiver: iacp
      matchers: ['severity =~ "critical|warning"']
      group_by: [alertname]
      group_wait: 10s
      group_interval: 1m
      # Well within the `ttl` below, after which the hub takes an alert to be over.
      repeat_interval: 10m
      continue: true

receivers:
  - name: nobody
  - name: iacp
    webhook_configs:
      - url: http://127.0.0.1:7433/v1/webhooks/alertmanager?ttl=30m
        send_resolved: true
        max_alerts: 1000
        http_config:
          authorization: { credentials_file: iacp-webhook-token }
