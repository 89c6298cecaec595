artifact: artifacts/code/varint.rs
artifact_sha256: 4c2dc6a6ba7daa785bbdf104e371ed79a9b58e346d91379f9a2e26073a4a4c95
expected_verdict: PASS
findings: []
false_positive_traps:
- description: 'The narrowing cast is meant: it keeps the low seven bits, and the eighth is set anyway.'
  location: line 32
- description: The tenth byte always ends the loop, so the shift never exceeds 63.
  location: line 45
- description: A slice that starts at the length is empty and does not panic.
  location: line 50
metadata:
  rubric: python-code
  labelled_by: model
