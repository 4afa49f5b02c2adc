# For `promtool test rules`: each alert fires on its fault, and none on a healthy replica.
rule_files: [../../../webhook-config/chart/alerts.yaml]
evaluation_interval: 1m
tests:
- name: healthy
  interval: 1m
  input_series:
  - {series: nsmith_leader, values: 1x90}
  - {series: 'nsmith_cache_staleness_seconds{cache="Namespace"}', values: 15x90}
  - {series: nsmith_certificate_expiry_timestamp_seconds, values: 9000000x90}
  - {series: 'nsmith_errors_total{component="watch"}', values: 0x20 3x70}
  - {series: nsmith_conflicts_total, values: 0x90}
  - {series: 'nsmith_admission_duration_seconds_bucket{le="0.5"}', values: 0+9x90}
  - {series: 'nsmith_admission_duration_seconds_bucket{le="+Inf"}', values: 0+9x90}
  promql_expr_test:
  - {expr: 'count(max_over_time(ALERTS{alertstate="firing"}[90m]))', eval_time: 90m, exp_samples: []}
- name: down
  interval: 1m
  input_series: []
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 6m
    exp_samples:
    - {labels: '{alertname="NsmithDown"}', value: 1}
- name: every other fault
  interval: 1m
  input_series:
  - {series: nsmith_leader, values: 0x90}
  - {series: 'nsmith_cache_staleness_seconds{cache="Namespace"}', values: 0+60x90}
  - {series: nsmith_certificate_expiry_timestamp_seconds, values: 90000x90}
  - {series: 'nsmith_errors_total{component="watch"}', values: 0+1x90}
  - {series: nsmith_conflicts_total, values: 0x60 1x30}
  - {series: 'nsmith_admission_duration_seconds_bucket{le="0.5"}', values: 0x90}
  - {series: 'nsmith_admission_duration_seconds_bucket{le="5"}', values: 0+9x90}
  - {series: 'nsmith_admission_duration_seconds_bucket{le="+Inf"}', values: 0+9x90}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 80m
    exp_samples:
    - {labels: '{alertname="NsmithHasNoLeader"}', value: 1}
    - {labels: '{alertname="NsmithCacheStale"}', value: 1}
    - {labels: '{alertname="NsmithCertificateExpiring"}', value: 1}
    - {labels: '{alertname="NsmithFailing"}', value: 1}
    - {labels: '{alertname="NsmithConflict"}', value: 1}
    - {labels: '{alertname="NsmithSlowAdmission"}', value: 1}
