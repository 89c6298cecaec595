name: house-service
version: "1.2"
description: The general code rubric, with our rules for services
extends: python-code
criteria:
  # An inherited id changes only the fields that are named.
  - id: PC-011
    severity: HIGH

  - id: HS-001
    criterion: No log line holds a customer's name, address or payment details, or a whole request body.
    severity: HIGH
    evidence_required: The logging call, and the personal field that reaches it.
    why: Logs are kept for longer, and read by more people, than the records themselves.
    category: logging

  - id: HS-002
    criterion: A handler that charges or refunds can get the same request twice and act only once.
    severity: CRITICAL
    evidence_required: The call that moves money without an idempotency key.
    why: Clients and queues repeat a request whose answer was lost.
    category: correctness
