artifact: artifacts/python/port_monitor.py
artifact_sha256: d010d309cc8c91406552ad8bdbafcd5084c3a5733dae643f4a02c199bdb6d7d8
expected_verdict: PASS_WITH_NOTES
findings:
- id: GT-001
  description: time.sleep blocks the event loop, so every other check stalls and may time out while one
    service is retried.
  location: line 38
  severity: HIGH
  critic: correctness
- id: GT-002
  description: Each call makes its own semaphore, so the limit on checks in flight is never enforced.
  location: line 46
  severity: MEDIUM
  critic: correctness
- id: GT-003
  description: Results are gathered in completion order and zipped with the input order, so statuses go
    to the wrong services.
  location: line 54-56
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
