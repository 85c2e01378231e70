# For `promtool test rules`. Beside the series that should fire an alert are some that should not.
rule_files: [../../../../../docs/monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="ration",instance="a:8080"}', values: 1 1 0x20}
      - {series: 'up{job="ration",instance="b:8080"}', values: 1x22}
    alert_rule_test:
      - {alertname: RationDown, eval_time: 2m, exp_alerts: []}
      - alertname: RationDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: ration, instance: "a:8080"}
            exp_annotations: {summary: 'Prometheus cannot reach Ration at a:8080'}

  - interval: 1m
    input_series:
      - {series: 'ration_requests_total{operation="consume",status="503"}', values: 0+2x22}
      - {series: 'ration_requests_total{operation="consume",status="200"}', values: 0+98x22}
      - {series: 'ration_requests_total{operation="check",status="503"}', values: 0+1x22}
      - {series: 'ration_requests_total{operation="check",status="429"}', values: 0+999x22}
    alert_rule_test:
      - {alertname: RationFailing, eval_time: 2m, exp_alerts: []}
      - alertname: RationFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, operation: consume}
            exp_annotations: {summary: 'Over 1% of consume requests fail'}

  - interval: 1m
    input_series:
      - {series: 'ration_store_errors_total{store="redis"}', values: 0+5x22}
      - {series: 'ration_store_errors_total{store="embedded"}', values: 0 1x22}
    alert_rule_test:
      - {alertname: RationStoreErrors, eval_time: 2m, exp_alerts: []}
      - alertname: RationStoreErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, store: redis}
            exp_annotations: {summary: 'Calls to redis keep failing'}

  - interval: 1m
    input_series:
      - {series: 'ration_decisions_total{operation="consume",outcome="degraded",resource="calls"}', values: 0+5x22}
      - {series: 'ration_decisions_total{operation="check",outcome="refused",resource="calls"}', values: 0+5x22}
    alert_rule_test:
      - {alertname: RationDegraded, eval_time: 2m, exp_alerts: []}
      - alertname: RationDegraded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, operation: consume}
            exp_annotations: {summary: 'consume is deciding without a store'}

  - interval: 1m
    input_series:
      - {series: 'ration_shed_requests_total{instance="a:8080"}', values: 0+5x22}
      - {series: 'ration_shed_requests_total{instance="b:8080"}', values: 7x22}
    alert_rule_test:
      - {alertname: RationOverloaded, eval_time: 2m, exp_alerts: []}
      - alertname: RationOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "a:8080"}
            exp_annotations: {summary: 'a:8080 is turning requests away'}

  - interval: 1m
    input_series:
      - {series: 'ration_request_seconds_bucket{operation="reserve",le="0.1"}', values: 0+90x22}
      - {series: 'ration_request_seconds_bucket{operation="reserve",le="1.0"}', values: 0+100x22}
      - {series: 'ration_request_seconds_bucket{operation="reserve",le="+Inf"}', values: 0+100x22}
      - {series: 'ration_request_seconds_bucket{operation="admin",le="0.1"}', values: 0+0x22}
      - {series: 'ration_request_seconds_bucket{operation="admin",le="1.0"}', values: 0+100x22}
      - {series: 'ration_request_seconds_bucket{operation="admin",le="+Inf"}', values: 0+100x22}
    alert_rule_test:
      - {alertname: RationSlow, eval_time: 2m, exp_alerts: []}
      - alertname: RationSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, operation: reserve}
            exp_annotations: {summary: '1% of reserve requests take over 100 ms'}

  - interval: 1m
    input_series:
      - {series: 'ration_requests_total{operation="consume",status="401"}', values: 0+1x22}
      - {series: 'ration_requests_total{operation="admin",status="403"}', values: 0x12 1x9}
    alert_rule_test:
      - {alertname: RationWrongKey, eval_time: 2m, exp_alerts: []}
      - alertname: RationWrongKey
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, operation: consume}
            exp_annotations: {summary: 'A caller of consume has a key that is unknown, or may not do what it asks'}

  - interval: 1m
    input_series:
      - {series: 'ration_errors_total{operation="rate-limit",code="no-rule"}', values: 0+1x22}
      - {series: 'ration_errors_total{operation="commit",code="no-reservation"}', values: 0+1x22}
    alert_rule_test:
      - {alertname: RationNothingApplies, eval_time: 2m, exp_alerts: []}
      - alertname: RationNothingApplies
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, operation: rate-limit, code: no-rule}
            exp_annotations: {summary: 'Calls of rate-limit are answered no-rule'}

  - interval: 1m
    input_series:
      - {series: 'ration_job_backlog_seconds{job="ration",exported_job="flush"}', values: 0+60x22}
      - {series: 'ration_job_backlog_seconds{job="expire"}', values: 30x22}
    alert_rule_test:
      - {alertname: RationJobBehind, eval_time: 2m, exp_alerts: []}
      - alertname: RationJobBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: flush}
            exp_annotations: {summary: 'The job flush is over ten minutes behind'}

  - interval: 1m
    input_series:
      - {series: 'ration_notifications_total{channel="email",outcome="failed"}', values: 0+1x22}
      - {series: 'ration_notifications_total{channel="webhook",outcome="failed"}', values: 0+1x22}
      - {series: 'ration_notifications_total{channel="webhook",outcome="delivered"}', values: 0+9x22}
    alert_rule_test:
      - {alertname: RationNotificationsFailing, eval_time: 2m, exp_alerts: []}
      - alertname: RationNotificationsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, channel: email}
            exp_annotations: {summary: 'Nothing gets through the channel email'}

  - interval: 1m
    input_series:
      - {series: 'ration_reconcile_held_back', values: 0 1x22}
    alert_rule_test:
      - {alertname: RationReconciliationHeldBack, eval_time: 2m, exp_alerts: []}
      - alertname: RationReconciliationHeldBack
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 'A safety stop of reconciliation waits for an operator'}
