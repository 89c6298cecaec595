artifact: artifacts/pairs/shipping
expected_verdict: REVISE
findings:
- id: GT-001
  description: The code charges 210 cents a kilogram in Europe; the specification says 120.
  location: pricing.py:13
  severity: HIGH
  critic: cross_consistency
- id: GT-002
  description: An order of exactly 5,000 cents is charged, although the specification makes delivery free
    from that value.
  location: pricing.py:28
  severity: HIGH
  critic: cross_consistency
- id: GT-003
  description: Express is priced for the world zone, where the specification requires an error.
  location: pricing.py:38
  severity: HIGH
  critic: cross_consistency
false_positive_traps: []
metadata:
  rubric: python-code
  labelled_by: model
