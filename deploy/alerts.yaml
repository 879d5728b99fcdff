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
      - alert: TaxoruleUncodedShareRose
        expr: >
          sum by (job) (rate(taxorule_uncoded_documents_total[1h])) / sum by (job) (rate(taxorule_best_score_count[1h]))
          - max by (job) (taxorule_training_uncoded) > 0.1
          and sum by (job) (increase(taxorule_documents_total[1h])) > 500
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Ten points more documents get no most specific tag than in training. Audit a sample.
      - alert: TaxoruleScoresFell
        expr: >
          max by (job) (taxorule_training_best_score)
          - sum by (job) (rate(taxorule_best_score_sum[1h])) / sum by (job) (rate(taxorule_best_score_count[1h])) > 0.1
          and sum by (job) (increase(taxorule_documents_total[1h])) > 500
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The mean best score is 0.1 lower than in training. Audit a sample.
      - alert: TaxoruleUnknownWordsRose
        expr: >
          sum by (job) (rate(taxorule_unknown_words_total[1h])) / sum by (job) (rate(taxorule_words_total[1h]))
          - max by (job) (taxorule_training_unknown_words) > 0.1
          and sum by (job) (increase(taxorule_documents_total[1h])) > 500
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Ten points more words are unknown than in training. Check the language and the source of the texts.
      - alert: TaxoruleCategoriesShifted
        expr: >
          max by (job) (
            sum by (job, category) (rate(taxorule_category_documents_total[1h]))
            / on (job) group_left sum by (job) (rate(taxorule_best_score_count[1h]))
            - (max by (job, category) (taxorule_training_category_share)
              or 0 * sum by (job, category) (taxorule_category_documents_total))
          ) > 0.2
          and sum by (job) (increase(taxorule_documents_total[1h])) > 500 and max by (job) (taxorule_training_uncoded)
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: A top-level category has twenty points more of the documents than in training.
