artifact: artifacts/shell/nightly-dump.sh
artifact_sha256: 8a52a4eef1c9095cae5815029c101e92156f23bd4b87e020ff82745d7a5e226c
expected_verdict: REVISE
findings:
- id: GT-001
  description: Without pipefail a failed pg_dump is hidden by gzip, so an empty or partial dump is kept
    and shipped as a good one.
  location: line 27
  severity: HIGH
  critic: correctness
- id: GT-002
  description: -mtime -14 selects files newer than 14 days, so the recent dumps, including the new one,
    are deleted and the old ones kept.
  location: line 39
  severity: CRITICAL
  critic: correctness
false_positive_traps: []
metadata:
  rubric: shell-script
  labelled_by: model
