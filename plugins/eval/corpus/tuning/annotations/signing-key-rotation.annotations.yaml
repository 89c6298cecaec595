artifact: artifacts/docs/signing-key-rotation.md
artifact_sha256: 5c04abf83d47de609b3601149197ba499da052086631c35172c839cdc2a7014b
expected_verdict: PASS
findings: []
false_positive_traps:
- description: The waits add up to 80 minutes, which fits the estimate.
  location: line 4
- description: The waits exceed the 10-minute cache and the 60-minute lifetime as a margin; they do not
    contradict them.
  location: line 24-28
- description: Skipping the waits is a separate emergency procedure whose cost is stated.
  location: line 40
metadata:
  rubric: documentation
  labelled_by: model
