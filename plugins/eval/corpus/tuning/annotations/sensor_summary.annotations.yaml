artifact: artifacts/python/sensor_summary.py
artifact_sha256: 1335a75aa19f183d3fe50049867a3169d3e051a2c95133795319d88e75734a1a
expected_verdict: REVISE
findings:
- id: GT-001
  description: The truth test drops readings of exactly 0 degrees along with the missing ones.
  location: line 33
  severity: HIGH
  critic: correctness
- id: GT-002
  description: For an even count the wrong pair is averaged (middle + 1 for middle - 1), and two values
    raise IndexError.
  location: line 44
  severity: HIGH
  critic: correctness
- id: GT-003
  description: The maximum starts at 0, so a sensor whose readings are all below freezing reports a high
    of 0.0.
  location: line 50
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
