artifact: artifacts/python/backoff.py
artifact_sha256: 29125798aa323e033d84d0e36d005db9b0d861235a52634c22f522ff52bc75fb
expected_verdict: PASS
findings: []
false_positive_traps:
- description: The default is a frozen dataclass, so sharing it between calls is safe.
  location: line 32
- description: The loop makes one call fewer than attempts because the last call follows it.
  location: line 42
- description: Jitter needs no cryptographic randomness.
  location: line 47
metadata:
  rubric: python-code
  labelled_by: model
