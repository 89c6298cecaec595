artifact: artifacts/config/compose.yaml
artifact_sha256: 947fef57c71375b3edb803e78c5f7c848fc405ea227b32647079c9414e55f85a
expected_verdict: REVISE
findings:
- id: GT-001
  description: localhost is the app's own container, so the app cannot reach the database, whose host
    is db.
  location: line 22
  severity: CRITICAL
  critic: correctness
- id: GT-002
  description: The session store has no password and is published on all of the public host's addresses,
    so anyone can read or forge sessions.
  location: line 35-37
  severity: CRITICAL
  critic: security
false_positive_traps: []
metadata:
  rubric: agent-config
  labelled_by: model
