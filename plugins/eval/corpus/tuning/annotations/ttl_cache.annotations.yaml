artifact: artifacts/python/ttl_cache.py
artifact_sha256: 1ed4a23e2eb6c4b5d5e0c00a6db63d0b104c93d48fdf045ae724856b5a0d9cda
expected_verdict: PASS_WITH_NOTES
findings:
- id: GT-001
  description: popitem() removes the newest entry, so a full cache throws away each new value and keeps
    the least recently used.
  location: line 37
  severity: HIGH
  critic: correctness
- id: GT-002
  description: discard takes the non-reentrant lock that discard_where already holds, so the first matching
    key deadlocks the cache.
  location: line 48
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
