artifact: artifacts/code/journal.rs
artifact_sha256: 390b02a87c4983ec18b1d2d437f01dcef4f1303b1f5ecc5308440e4a8e000690
expected_verdict: REVISE
findings:
- id: GT-001
  description: The file is opened with write and not append, so each note overwrites the start of the
    journal and destroys earlier notes.
  location: line 17
  severity: CRITICAL
  critic: correctness
- id: GT-002
  description: The subtraction underflows and the call panics when there are fewer notes than count, a
    case documented as returning all.
  location: line 33
  severity: HIGH
  critic: correctness
- id: GT-003
  description: The slice counts bytes, not characters, so non-ASCII text is cut short or panics inside
    a character.
  location: line 41
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
