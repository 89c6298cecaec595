artifact: artifacts/docs/messages-api.md
artifact_sha256: 5c346a7a822ff65a82dc3faab6e2a8b64be94ced3cc94f830a5b6159bc9f1593
expected_verdict: PASS_WITH_NOTES
findings:
- id: GT-001
  description: The example sends body in place of the required field text, so the API as documented refuses
    it with 400.
  location: line 20
  severity: HIGH
  critic: correctness
- id: GT-002
  description: 120 requests a minute is 2 a second, not 20.
  location: line 30-31
  severity: MEDIUM
  critic: correctness
- id: GT-003
  description: Resending is called always safe, although a timed-out request may have been accepted and
    duplicates are not detected.
  location: line 46-47
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: documentation
  labelled_by: model
