# Prometheus alert rules for Ration. See ../monitoring.md.
groups:
  - name: ration
    rules:
      - alert: RationDown
        expr: >-
          up{job="ration"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: 'Prometheus cannot reach Ration at {{ $labels.instance }}'}

      - alert: RationFailing
        expr: >-
          sum by (operation) (rate(ration_requests_total{status=~"5.."}[5m]))
          > 0.01 * sum by (operation) (rate(ration_requests_total[5m]))
        for: 5m
        labels: {severity: critical}
        annotations: {summary: 'Over 1% of {{ $labels.operation }} requests fail'}

      - alert: RationStoreErrors
        expr: >-
          sum by (store) (rate(ration_store_errors_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: 'Calls to {{ $labels.store }} keep failing'}

      - alert: RationDegraded
        expr: >-
          sum by (operation) (rate(ration_decisions_total{outcome="degraded"}[2m])) > 0
        for: 3m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.operation }} is deciding without a store'}

      - alert: RationOverloaded
        expr: >-
          sum by (instance) (rate(ration_shed_requests_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.instance }} is turning requests away'}

      - alert: RationSlow
        expr: >-
          histogram_quantile(0.99, sum by (operation, le) (
          rate(ration_request_seconds_bucket{operation=~"check|consume|reserve|commit|rate-limit|envoy"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: '1% of {{ $labels.operation }} requests take over 100 ms'}

      - alert: RationWrongKey
        expr: >-
          sum by (operation) (rate(ration_requests_total{status=~"401|403"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: 'A caller of {{ $labels.operation }} has a key that is unknown, or may not do what it asks'}

      - alert: RationNothingApplies
        expr: >-
          sum by (operation, code) (rate(ration_errors_total{code=~"no-rule|no-policy"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: 'Calls of {{ $labels.operation }} are answered {{ $labels.code }}'}

      # Unless a scrape has honor_labels, Prometheus renames Ration's own label "job" to "exported_job".
      - alert: RationJobBehind
        expr: >-
          max by (job) (label_replace(ration_job_backlog_seconds, "job", "$1", "exported_job", "(.+)")) > 600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: 'The job {{ $labels.job }} is over ten minutes behind'}

      - alert: RationNotificationsFailing
        expr: >-
          sum by (channel) (rate(ration_notifications_total{outcome=~"failed|given-up"}[15m])) > 0
          unless sum by (channel) (rate(ration_notifications_total{outcome="delivered"}[15m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: 'Nothing gets through the channel {{ $labels.channel }}'}

      - alert: RationReconciliationHeldBack
        expr: >-
          max(ration_reconcile_held_back) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: 'A safety stop of reconciliation waits for an operator'}
