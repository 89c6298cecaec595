artifact: artifacts/python/stock_queries.py
artifact_sha256: 8f3bfa50292b0032138a999a3c22b79a6c79ae6fa36ccefa49de3d490ca73b4c
expected_verdict: PASS
findings: []
false_positive_traps:
- description: The interpolated clause comes from a fixed table; the search text is escaped and bound.
  location: line 37
- description: Only question marks are interpolated; the values are bound.
  location: line 53
metadata:
  rubric: python-code
  labelled_by: model
