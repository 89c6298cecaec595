format: 1
rules:
  - {severity: HIGH, at_least: 1, verdict: REVISE}
  - {severity: MEDIUM, at_least: 5, verdict: REVISE}
  - {severity: LOW, at_least: 1, verdict: PASS_WITH_NOTES}
# Added to the standard ones. PS-001 finds hardcoded machine paths.
prescreen:
  PS-001: HIGH
