name: documentation
version: "1.0"
domain: documentation
description: >-
  Defects in guides, references and runbooks that make a reader fail, believe something false or come to harm.
criteria:
  - id: DOC-001
    criterion: >-
      Statements agree across prose, tables and examples on defaults, limits, versions and behaviour.
    severity: HIGH
    evidence_required: Both statements that conflict.
    why: >-
      The reader cannot tell which statement is true and may see only the wrong one.
    category: correctness

  - id: DOC-002
    criterion: >-
      Commands work as typed in the stated shell: flags, quoting, argument order and working directory are
      right.
    severity: HIGH
    evidence_required: The command and how it fails.
    why: >-
      Readers paste commands and assume that a failure is their own mistake.
    category: correctness

  - id: DOC-003
    criterion: >-
      Code and configuration examples do what the text says and give the output shown.
    severity: HIGH
    evidence_required: The example and its real result.
    why: >-
      Examples are copied into real projects with their defects. A fragment that is plainly abridged need not
      run alone.
    category: correctness

  - id: DOC-004
    criterion: >-
      A file, variable, option, port or endpoint keeps the same name or value from where it is set up to where
      it is used.
    severity: HIGH
    evidence_required: The set-up and the differing use.
    why: >-
      A rename applied to half a guide breaks it at a step far from the cause.
    category: correctness

  - id: DOC-005
    criterion: >-
      Steps work in the order given: none needs something that a later step creates or an earlier step
      removes.
    severity: HIGH
    evidence_required: The step and the one it depends on.
    why: >-
      Authors test on machines that are already set up, where order does not matter.
    category: correctness

  - id: DOC-006
    criterion: >-
      Totals, percentages, conversions, dates and stated counts match the figures and lists they come from.
    severity: MEDIUM
    evidence_required: The figures and the correct calculation.
    why: >-
      Readers plan capacity, cost and deadlines from these numbers.
    category: correctness

  - id: DOC-007
    criterion: >-
      Claims about standards, protocols and common tools match well-established fact. Being unverifiable is no
      defect.
    severity: HIGH
    evidence_required: The claim and the correct fact.
    why: >-
      A wrong status code, schedule or permission mode is carried into the reader's own work.
    category: correctness

  - id: DOC-008
    criterion: >-
      A procedure reaches its stated goal: no needed step, permission or value is left for its intended reader
      to guess.
    severity: MEDIUM
    evidence_required: The step that stalls and what it lacks.
    why: >-
      One missing step stops everybody who does not already know the answer.
    category: completeness

  - id: DOC-009
    criterion: >-
      Content that the text promises or points to within this document is there, and covers the cases it
      announces.
    severity: MEDIUM
    evidence_required: The promise and what is absent.
    why: >-
      Readers search for a section or table that was removed or never written.
    category: completeness

  - id: DOC-010
    criterion: >-
      A value the reader must supply has a clear unit and format wherever a wrong guess would change the
      result.
    severity: MEDIUM
    evidence_required: The value and two plausible readings.
    why: >-
      A timeout of 30 may mean seconds or milliseconds, and both are accepted without complaint.
    category: completeness

  - id: DOC-011
    criterion: >-
      Following the text cannot destroy data unannounced: destructive steps are scoped, flagged first and come
      after any backup.
    severity: CRITICAL
    evidence_required: The step and what the reader loses.
    why: >-
      A warning after the command, or a wipe described as harmless, reaches the reader too late.
    category: reliability

  - id: DOC-012
    criterion: >-
      Upgrade, migration and recovery steps say how to confirm success before the way back is removed, and any
      rollback undoes the change.
    severity: MEDIUM
    evidence_required: The step and the state it can leave.
    why: >-
      These procedures are followed under pressure by people who cannot improvise a way back.
    category: reliability

  - id: DOC-013
    criterion: >-
      Readers are not told to disable TLS checks or authentication, open permissions or run code fetched over
      HTTP (CWE-295, CWE-732, CWE-494).
    severity: HIGH
    evidence_required: The advice and the exposure it causes.
    why: >-
      A shortcut in a guide becomes a production setting. An example marked as unsafe or limited to local
      testing is different.
    category: security

  - id: DOC-014
    criterion: >-
      Examples meant for copying are not injectable and do not commit, log or publish secrets (CWE-89, CWE-78,
      CWE-200).
    severity: HIGH
    evidence_required: The example and how it is abused.
    why: >-
      One unsafe example is reproduced in every project that follows it.
    category: security

  - id: DOC-015
    criterion: >-
      Instructions do not rely on something that this document itself calls removed, deprecated or
      unsupported.
    severity: MEDIUM
    evidence_required: The instruction and the notice.
    why: >-
      Leftover instructions send new readers down a path that is already closing.
    category: maintainability
