artifact: artifacts/python/order_export.py
artifact_sha256: d91f4b99c3541a6bdd7fa9aff2fe0248ef8b4974df0cda225932a86c08046329
expected_verdict: PASS_WITH_NOTES
findings:
- id: GT-001
  description: The request has no timeout, so a stalled server hangs the export for ever.
  location: line 16
  severity: MEDIUM
  critic: code_hygiene
- id: GT-002
  description: 'Floor division leaves out the last partial page: of 250 orders only 200 are exported.'
  location: line 25
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
