artifact: artifacts/pairs/trips
expected_verdict: PASS_WITH_NOTES
findings:
- id: GT-001
  description: The consumer tests for "canceled" but the producer writes "cancelled", so cancelled trips
    are counted as usage.
  location: usage.py:17
  severity: HIGH
  critic: cross_consistency
- id: GT-002
  description: The producer writes milliseconds and the consumer reads seconds, so durations are a thousand
    times too long.
  location: usage.py:25
  severity: HIGH
  critic: cross_consistency
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
