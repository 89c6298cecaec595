artifact: artifacts/python/attachments.py
artifact_sha256: 02b475f3840bee804d65d636db2c1ca7bc289a3b6b2ff0a1fd626829585ad2fd
expected_verdict: REVISE
findings:
- id: GT-001
  description: 'At most MAX_BYTES are read, so the size check never fires: an oversized upload is cut
    short and stored with 201.'
  location: line 33-34
  severity: HIGH
  critic: correctness
- id: GT-002
  description: 'Path traversal: the name parameter is joined unchecked, so ../ or an absolute path downloads
    any readable file.'
  location: line 47
  severity: CRITICAL
  critic: security
- id: GT-003
  description: The delete route has no ownership check, so any signed-in customer who learns a name can
    delete another customer's attachment.
  location: line 62-63
  severity: CRITICAL
  critic: security
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
