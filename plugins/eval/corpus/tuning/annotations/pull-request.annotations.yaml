artifact: artifacts/config/pull-request.yml
artifact_sha256: 2b6dd00298325af5fee62af70e0bd540379c86e71246a41a06224da4412747ea
expected_verdict: REVISE
findings:
- id: GT-001
  description: Unquoted 3.10 is the number 3.1, so that job asks for Python 3.1 and fails.
  location: line 23
  severity: HIGH
  critic: correctness
- id: GT-002
  description: The pull request title is expanded into the script, so an outsider's title runs commands
    on the runner.
  location: line 40
  severity: CRITICAL
  critic: security
- id: GT-003
  description: The only required job passes when either result is a success, so a change with failing
    tests can be merged.
  location: line 56
  severity: CRITICAL
  critic: correctness
false_positive_traps: []
metadata:
  rubric: agent-config
  labelled_by: model
