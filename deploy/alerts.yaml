groups:
  - name: taxorule
    rules:
      - alert: TaxoruleDown
        expr: absent(taxorule_workers_ready > 0)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica has a worker that is serving.
      - alert: TaxoruleReloadFailed
        expr: taxorule_last_reload_failed == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} serves older rules. Its log and GetRuleSet say why."
      - alert: TaxoruleRevisionsDiffer
        expr: count by (job) (count by (job, revision) (taxorule_rule_set_info)) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Replicas serve different revisions.
      - alert: TaxoruleWorkersDying
        expr: increase(taxorule_worker_restarts_total[15m]) > 2
        labels: { severity: warning }
        annotations:
          summary: "Workers of {{ $labels.instance }} keep dying. Check its memory limit."
      - alert: TaxoruleCallsFailing
        expr: >
          sum by (job) (rate(taxorule_calls_total{code=~"INTERNAL|RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED"}[5m]))
          / sum by (job) (rate(taxorule_calls_total[5m])) > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: More than 1% of calls fail through load or a fault.
      - alert: TaxoruleSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(taxorule_latency_seconds_bucket{method="Tag"}[5m]))) > 0.025
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The p99 latency of Tag is above 25 ms.
      - alert: TaxoruleUntaggedShareRose
        expr: >
          sum by (job) (rate(taxorule_untagged_documents_total[30m])) / sum by (job) (rate(taxorule_documents_total[30m]))
          - sum by (job) (rate(taxorule_untagged_documents_total[1d] offset 1h))
          / sum by (job) (rate(taxorule_documents_total[1d] offset 1h)) > 0.1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Ten points more documents get no tag than usual. Check the latest revision and the input.
