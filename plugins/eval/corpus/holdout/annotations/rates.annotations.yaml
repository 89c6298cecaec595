artifact: artifacts/code/rates.go
artifact_sha256: 7084e7c00507e476fc9c807b63661dd39efa38f37c211db66dfe54735d8c37f3
expected_verdict: PASS_WITH_NOTES
findings:
- id: GT-001
  description: The map is written under the read lock, so concurrent calls race and can end the program
    with a concurrent map write.
  location: line 50
  severity: HIGH
  critic: correctness
- id: GT-002
  description: The return for a bad status comes before the deferred Close, so each such response leaks
    its body and holds its connection.
  location: line 65-68
  severity: MEDIUM
  critic: code_hygiene
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
