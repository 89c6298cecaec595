artifact: artifacts/docs/database-move.md
artifact_sha256: 3700d6462d706260ccde1297fbc29c9f51c0576c6c63f93c3f87bb4cba1be493
expected_verdict: REVISE
findings:
- id: GT-001
  description: Only billing-api is stopped. billing-worker also writes, so what it changes after the dump
    is lost in the move.
  location: line 20
  severity: CRITICAL
  critic: completeness
- id: GT-002
  description: The restore is aimed at the old host, so it fails on the existing objects and the new server
    stays empty.
  location: line 33
  severity: CRITICAL
  critic: correctness
- id: GT-003
  description: The section "Returning to the old host" does not exist, so the guide has no way back.
  location: line 51
  severity: MEDIUM
  critic: completeness
false_positive_traps: []
metadata:
  rubric: documentation
  labelled_by: model
