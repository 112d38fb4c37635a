groups:
  - name: iacp
    rules:
      - alert: IacpNodeDown
        expr: up{job="iacp"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer. Agents that use it work unprotected."
      - alert: IacpFailing
        expr: sum by (instance, code) (increase(iacp_refusals_total{code=~"store_failed|internal_error"}[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} answers {{ $labels.code }}. See its log, its disk and its database."
      - alert: IacpSlowCommits
        expr: histogram_quantile(0.99, sum by (le, instance) (rate(iacp_commit_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Commits on {{ $labels.instance }} take {{ $value | humanizeDuration }}, and every edit waits for one."
      - alert: IacpAgentBlocked
        expr: max by (workspace) (iacp_agent_longest_blocked_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: "An agent in {{ $labels.workspace }} has been blocked for {{ $value | humanizeDuration }}. Run iacp open."
      - alert: IacpLongLine
        expr: max by (workspace) (iacp_lease_oldest_wait_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: "Someone in {{ $labels.workspace }} has waited {{ $value | humanizeDuration }} for a lease."
      - alert: IacpLeasesExpiring
        expr: sum by (workspace) (increase(iacp_lease_outcomes_total{outcome="expired"}[30m])) > 20
        labels: { severity: warning }
        annotations:
          summary: "Leases in {{ $labels.workspace }} keep expiring: agents crash, or their TTLs are too short."
      - alert: IacpRequestUnanswered
        expr: max by (workspace) (iacp_inbox_oldest_age_seconds{owner="agent"}) > 3600
        labels: { severity: warning }
        annotations:
          summary: "An agent in {{ $labels.workspace }} has left a request unanswered for over an hour."
