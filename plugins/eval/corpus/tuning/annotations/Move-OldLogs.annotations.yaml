artifact: artifacts/shell/Move-OldLogs.ps1
artifact_sha256: 41cfef3a77de5a83f072605aa65c7e0ee1a267ceba1bb2ec6619f021d221c539
expected_verdict: REVISE
findings:
- id: GT-001
  description: The days are added, not subtracted, so the cutoff is in the future and every log is moved,
    current ones included.
  location: line 26
  severity: HIGH
  critic: correctness
- id: GT-002
  description: A failed copy is silenced and the source is deleted anyway, so a full or unreachable share
    destroys the logs.
  location: line 41-42
  severity: CRITICAL
  critic: correctness
false_positive_traps: []
metadata:
  rubric: powershell-code
  labelled_by: model
