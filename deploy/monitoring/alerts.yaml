groups:
  - name: kiln
    rules:
      - alert: KilnDown
        expr: up{job="kiln"} == 0 or absent(up{job="kiln"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A replica does not answer; its clients use another or compile locally
      - alert: KilnOverloaded
        expr: sum(rate(kiln_rejected_total[5m])) / sum(rate(kiln_http_responses_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of requests are refused; add workers or replicas
      - alert: KilnInternalErrors
        expr: increase(kiln_http_responses_total{code="500"}[15m]) > 0 or increase(kiln_worker_crashes_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The compiler crashed; the log names the request and its input
      - alert: KilnCacheErrors
        expr: increase(kiln_cache_errors_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The cache directory is full, damaged or in use by another process
      - alert: KilnSharedCacheFailing
        expr: kiln_shared_cache_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The shared store is slow, down or refuses the keys; this costs hits
      - alert: KilnSharedCacheDamaged
        expr: increase(kiln_shared_cache_damaged_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Objects in the shared store fail their checksums
      - alert: KilnMixedBuilds
        expr: count(count by (build_id) (kiln_build_info)) > 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Replicas have different build ids, so some turn clients to local compiles
