artifact: artifacts/code/comments.ts
artifact_sha256: dcaa0e8e40fe7db9e086af11f18594b04d044937e50e6744d5de15fe9d744c8f
expected_verdict: REVISE
findings:
- id: GT-001
  description: A visitor's comment text goes into innerHTML unescaped, which is stored cross-site scripting.
  location: line 34
  severity: CRITICAL
  critic: security
- id: GT-002
  description: sort() without a comparator orders numbers as strings, so the top score of 9 and 10 is
    9.
  location: line 44
  severity: HIGH
  critic: correctness
- id: GT-003
  description: forEach does not await its async callback, so the function resolves early and failed deletions
    become unhandled rejections.
  location: line 51-52
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
