artifact: artifacts/python/password_reset.py
artifact_sha256: 0ba3e74a7ba343b119977362dbdc443109722a538aba1c9bfe449283d05888be
expected_verdict: REVISE
findings:
- id: GT-001
  description: The token comes from a generator seeded with the current second, so whoever requests a
    reset can compute it and take over the account.
  location: line 27
  severity: CRITICAL
  critic: security
- id: GT-002
  description: Minutes are added to a time in seconds, so the link expires after 30 seconds while the
    mail promises 30 minutes.
  location: line 36
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
