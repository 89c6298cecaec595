artifact: artifacts/python/payment_hooks.py
artifact_sha256: 24e4f0f383d6a03c19a0eb4b8752f4b9153a7d6d6757c9a1fa853cbdb614a4cd
expected_verdict: REVISE
findings:
- id: GT-001
  description: A request without a signature header skips the comparison and counts as authentic, so anyone
    can credit an account.
  location: line 28
  severity: CRITICAL
  critic: security
- id: GT-002
  description: 'Events are not deduplicated, although the provider may deliver one twice: each repeat
    credits the balance again.'
  location: line 37-38
  severity: HIGH
  critic: completeness
- id: GT-003
  description: A database failure is logged and answered with 204, so the provider stops retrying and
    the payment is never credited.
  location: line 63-64
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
