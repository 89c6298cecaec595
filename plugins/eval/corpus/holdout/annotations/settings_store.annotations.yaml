artifact: artifacts/python/settings_store.py
artifact_sha256: 97990b2184cb9ff36b320d24a59436c6f1f3e2dae953dadb287f897e5d3b3ab4
expected_verdict: PASS
findings: []
false_positive_traps:
- description: A missing file is the documented state before the first save, not a swallowed error.
  location: line 18
- description: mkstemp creates the file exclusively with mode 0600, and fdopen takes over the descriptor.
  location: line 37
- description: The broad handler only cleans up and re-raises; the suppression keeps the first error visible.
  location: line 44-46
metadata:
  rubric: python-code
  labelled_by: model
