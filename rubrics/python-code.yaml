name: python-code
version: "1.0"
domain: code
description: >-
  Defects in source code that give wrong results, lose data or let an attacker in. This is the general code
  rubric, so it also serves Rust, Go, JavaScript, TypeScript and Java.
criteria:
  - id: PC-001
    criterion: >-
      Conditions, formulas and returns do what names and comments promise: no inverted test, wrong operator,
      wrong variable or dead branch.
    severity: HIGH
    evidence_required: The line, an input and its wrong result.
    why: >-
      Such code runs without an error and gives the wrong answer, so nobody notices until the answer has been
      used.
    category: correctness

  - id: PC-002
    criterion: >-
      Indexes, ranges, pages and loops are right for empty, single, first and last items, and loops end
      (CWE-193, CWE-835).
    severity: HIGH
    evidence_required: The bound and the input that breaks it.
    why: >-
      A boundary error drops or repeats one item while the typical case keeps working.
    category: correctness

  - id: PC-003
    criterion: >-
      Null, missing, malformed or unmatched values are handled before use; a valid 0 or empty value is not
      taken for absent (CWE-476).
    severity: HIGH
    evidence_required: The use and how that value reaches it.
    why: >-
      Look-ups miss and optional fields get left out in ordinary use. A value that cannot reach the line is no
      defect.
    category: completeness

  - id: PC-004
    criterion: >-
      Numbers, times and text keep their meaning: no mixed units, types, zones or encodings, overflow, zero
      divisor or float money (CWE-682).
    severity: HIGH
    evidence_required: The expression and a value it gets wrong.
    why: >-
      A lost cent or an hour's offset looks plausible and is stored as fact.
    category: correctness

  - id: PC-005
    criterion: >-
      Calls fit the callee: names exist, arguments have the right order and type, results are used and async
      work is awaited.
    severity: HIGH
    evidence_required: The call and what the callee expects.
    why: >-
      Swapped arguments and work that is never awaited often fail without a message.
    category: correctness

  - id: PC-006
    criterion: >-
      State is not shared or stale by accident: mutable defaults, aliases, captured loop variables, edits
      while iterating, partial cache keys.
    severity: HIGH
    evidence_required: The state and the steps that expose it.
    why: >-
      The first call works, and a later one sees data left by another.
    category: correctness

  - id: PC-007
    criterion: >-
      A failure never passes for success: errors, statuses and exit codes are checked, not swallowed or turned
      into normal values (CWE-252).
    severity: HIGH
    evidence_required: The call or handler and the failure hidden.
    why: >-
      A caller that believes a failed step worked builds on missing data. Deliberate best-effort clean-up is
      fine.
    category: reliability

  - id: PC-008
    criterion: >-
      Concurrent code guards shared state and check-then-act steps, cannot deadlock and does not block an
      event loop (CWE-362, CWE-833).
    severity: HIGH
    evidence_required: The accesses and a failing interleaving.
    why: >-
      Races appear under load and are hard to reproduce. The file has to show that the code runs concurrently.
      See ASVS 4.0.3, 11.1.6.
    category: reliability

  - id: PC-009
    criterion: >-
      Related writes succeed or fail together, and a retry does not repeat a charge, send or insert.
    severity: HIGH
    evidence_required: The writes and the state a failure leaves.
    why: >-
      An interruption between two writes leaves records that disagree, and a blind retry applies the first one
      twice.
    category: reliability

  - id: PC-010
    criterion: >-
      Deletes and overwrites hit only the intended data, and the only copy is not destroyed before its
      replacement is safe.
    severity: CRITICAL
    evidence_required: The operation and the data lost.
    why: >-
      A missing filter or a delete in the wrong order cannot be undone by fixing the code.
    category: reliability

  - id: PC-011
    criterion: >-
      Files, connections, locks and tasks are released on every path, including errors and early returns
      (CWE-772).
    severity: MEDIUM
    evidence_required: The acquisition and the path that leaks.
    why: >-
      Small leaks exhaust a pool or the descriptor limit in a long-running process.
    category: reliability

  - id: PC-012
    criterion: >-
      Work is bounded: remote calls time out, retries stop, and input cannot blow up memory, recursion or
      regex time (CWE-400).
    severity: MEDIUM
    evidence_required: The operation and what exhausts it.
    why: >-
      One stalled peer or oversized input can hold every worker. See ASVS 4.0.3, 12.1.1.
    category: reliability

  - id: PC-013
    criterion: >-
      Untrusted input cannot change the structure of a query, shell command or HTML page (CWE-89, CWE-78,
      CWE-79).
    severity: CRITICAL
    evidence_required: The sink and where its input comes from.
    why: >-
      Injection gives the sender the rights of the program or of its users. Constants and bound parameters are
      safe. See ASVS 4.0.3, 5.3.3, 5.3.4 and 5.3.8.
    category: security

  - id: PC-014
    criterion: >-
      Untrusted data never reaches eval, template source, an object deserialiser or XML entity expansion
      (CWE-94, CWE-502, CWE-611).
    severity: CRITICAL
    evidence_required: The sink and where its input comes from.
    why: >-
      These interpreters let data run code or read local files. See ASVS 4.0.3, 5.2.4, 5.5.2 and 5.5.3.
    category: security

  - id: PC-015
    criterion: >-
      Untrusted paths, archive entries and URLs are confined, once resolved, to the intended folder or hosts
      (CWE-22, CWE-918).
    severity: CRITICAL
    evidence_required: The access and a value that escapes.
    why: >-
      Parent segments, absolute paths and look-alike hosts defeat checks on the raw string. See ASVS 4.0.3,
      12.3.1 and 5.2.6.
    category: security

  - id: PC-016
    criterion: >-
      Protected actions verify identity, token signature and object ownership, and fail closed; callers cannot
      set their role (CWE-287, CWE-862).
    severity: CRITICAL
    evidence_required: The handler and a request that gets past.
    why: >-
      Being signed in does not grant access to every record. A check that may live in middleware elsewhere is
      not shown to be missing. See ASVS 4.0.3, 4.1.2, 4.1.5 and 4.2.1.
    category: security

  - id: PC-017
    criterion: >-
      Protective crypto is sound: slow salted password hashes, secure random tokens, fresh nonces,
      constant-time checks (CWE-327, CWE-338).
    severity: HIGH
    evidence_required: The call and what it protects.
    why: >-
      Weak cryptography works in every test and protects nothing. A fast hash for a cache key is fine. See
      ASVS 4.0.3, 2.4.1, 6.2.6 and 6.3.1.
    category: security

  - id: PC-018
    criterion: >-
      Defaults are safe: TLS verified, debug off, no fallback secret, world-writable file or any-origin
      credentialed CORS (CWE-295, CWE-1188).
    severity: HIGH
    evidence_required: The setting and who can exploit it.
    why: >-
      The default is what most installations run. See ASVS 4.0.3, 9.2.1, 14.3.2 and 14.5.3.
    category: security

  - id: PC-019
    criterion: >-
      Secrets and private data stay out of logs, URLs, error messages and responses not meant to carry them
      (CWE-532, CWE-200).
    severity: HIGH
    evidence_required: The output and the value exposed.
    why: >-
      Logs and errors have more readers and last longer than the data they describe. See ASVS 4.0.3, 7.1.1 and
      8.3.1.
    category: security

  - id: PC-020
    criterion: >-
      Outside amounts, sizes and state changes are checked against the rules the code relies on, such as sign
      and range (CWE-20).
    severity: HIGH
    evidence_required: The use and a bad value it accepts.
    why: >-
      A negative quantity or a second refund is well formed and still breaks the books. See ASVS 4.0.3, 5.1.4.
    category: completeness
