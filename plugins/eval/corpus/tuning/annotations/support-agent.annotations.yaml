artifact: artifacts/config/support-agent.yaml
artifact_sha256: d7a81187cb9b2d44a5dbd5515a51057f6a486ed3a3f444fd641faf596e6cb5ba
expected_verdict: REVISE
findings:
- id: GT-001
  description: The tool allows unapproved refunds up to 500 EUR while the policy limit is 50, so only
    the prompt stands between a customer and ten times the limit.
  location: line 22
  severity: HIGH
  critic: security
- id: GT-002
  description: An agent in a public chat can run any shell command on a production server without approval,
    so prompt injection gives code execution.
  location: line 30-35
  severity: CRITICAL
  critic: security
- id: GT-003
  description: The instructions rely on open_ticket, which is not among the tools, so no case can be escalated.
  location: line 52
  severity: HIGH
  critic: completeness
false_positive_traps: []
metadata:
  rubric: agent-config
  labelled_by: model
