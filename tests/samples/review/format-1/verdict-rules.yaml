format: 1
rules:
  - {severity: HIGH, at_least: 1, verdict: REVISE}
prescreen: {PS-007: MEDIUM}
