name: agent-config
version: "1.0"
domain: configuration
description: >-
  Defects in configuration: agent definitions, CI workflows, container builds, deployment manifests and
  service settings. A criterion about something that the file does not configure does not apply.
criteria:
  - id: AC-001
    criterion: >-
      References to jobs, steps, stages, agents, tools, labels, ports and volumes match what this file
      defines.
    severity: HIGH
    evidence_required: The reference and the definition it misses.
    why: >-
      A mismatched name parses cleanly and fails when it is used. Names that another file may define are not
      shown to be wrong.
    category: correctness

  - id: AC-002
    criterion: >-
      Keys are spelled, nested and typed as their tool expects; none is duplicated or misread, like an
      unquoted YAML version 3.10.
    severity: HIGH
    evidence_required: The key and how it is really read.
    why: >-
      Many tools ignore a misplaced key or keep only the last duplicate, so the intended setting never takes
      effect.
    category: correctness

  - id: AC-003
    criterion: >-
      Values agree with each other and with their comments: units, minimum and maximum, request and limit,
      nested timeouts, totals.
    severity: HIGH
    evidence_required: The values that conflict.
    why: >-
      Each value can be valid alone while the combination is impossible.
    category: correctness

  - id: AC-004
    criterion: >-
      Conditions, triggers, schedules, globs and ordered rules select what they are meant to; none is always
      true or shadowed.
    severity: HIGH
    evidence_required: The rule and a case it gets wrong.
    why: >-
      A wrong filter skips a check or starts a deployment without any error.
    category: correctness

  - id: AC-005
    criterion: >-
      Commands and steps can run in order: the files, tools and outputs they need exist by then, and
      dependencies form no cycle.
    severity: HIGH
    evidence_required: The step and what it lacks.
    why: >-
      Jobs and build stages start with separate file systems, so what one made is not simply there in the
      next.
    category: correctness

  - id: AC-006
    criterion: >-
      An agent's instructions agree with each other and can be carried out with its tools, permissions and
      output format.
    severity: HIGH
    evidence_required: The instruction and what defeats it.
    why: >-
      A model with an impossible task tends to invent a result instead of failing.
    category: correctness

  - id: AC-007
    criterion: >-
      Each enabled feature has the companion settings it needs, and each declared route, state or environment
      has a target.
    severity: HIGH
    evidence_required: The declaration and the missing part.
    why: >-
      A half-configured feature fails the first time that it is needed.
    category: completeness

  - id: AC-008
    criterion: >-
      Outsider text or code, such as a pull request's title or head, is never run in a shell or job that has
      secrets or write access (CWE-94).
    severity: CRITICAL
    evidence_required: The trigger and the step that runs it.
    why: >-
      Workflow expressions are pasted into scripts before the shell reads them, and a privileged job lends its
      token to whatever it runs.
    category: security

  - id: AC-009
    criterion: >-
      Data stores, admin interfaces and debuggers are not open to outsiders without authentication (CWE-306).
    severity: CRITICAL
    evidence_required: The exposure and the access setting.
    why: >-
      Open services are found by routine scans. A loopback or internal-only listener is not exposed. See ASVS
      4.0.3, 4.3.1 and 14.3.2.
    category: security

  - id: AC-010
    criterion: >-
      An agent that reads untrusted content cannot run commands, send data out or act irreversibly without a
      limit or approval (CWE-1427).
    severity: HIGH
    evidence_required: The input source and the unguarded tool.
    why: >-
      Text in a page or message can steer a model, so the limit has to be enforced outside the prompt.
    category: security

  - id: AC-011
    criterion: >-
      Grants fit the job: no needless wildcard or admin rights, privileged container, host mount or Docker
      socket (CWE-250).
    severity: HIGH
    evidence_required: The grant and why it exceeds the job.
    why: >-
      Excess rights turn one compromised component into control of the host or account. See ASVS 4.0.3, 4.1.3.
    category: security

  - id: AC-012
    criterion: >-
      Protections stay on outside development: TLS and its verification, signature checks, secure cookies,
      origin limits (CWE-295, CWE-942).
    severity: HIGH
    evidence_required: The setting and where it applies.
    why: >-
      A switch turned off to get past an error tends to stay off. See ASVS 4.0.3, 3.4.1, 9.2.1 and 14.5.3.
    category: security

  - id: AC-013
    criterion: >-
      Secrets do not flow into logs, image layers, artifacts, prompts or client-side settings (CWE-532,
      CWE-200).
    severity: HIGH
    evidence_required: The line and who can read the secret.
    why: >-
      A secret read from a proper store still leaks if the next step prints it or bakes it into an image. See
      ASVS 4.0.3, 7.1.1.
    category: security

  - id: AC-014
    criterion: >-
      Third-party code that ships or sees secrets is pinned or verified, not taken from latest, a branch or a
      piped download (CWE-829).
    severity: MEDIUM
    evidence_required: The reference and the access it gets.
    why: >-
      Whoever controls a moving reference decides what runs next time. See ASVS 4.0.3, 10.3.2.
    category: security

  - id: AC-015
    criterion: >-
      Data meant to last survives restarts and deploys: no ephemeral storage, reset on start or clean-up that
      reaches it.
    severity: CRITICAL
    evidence_required: The setting and the data lost.
    why: >-
      The service works until its first restart, and then the data is gone. Caches and test fixtures are not
      meant to last.
    category: reliability

  - id: AC-016
    criterion: >-
      Gates can fail: test and health-check errors are not ignored, and releases wait for the checks meant to
      guard them.
    severity: HIGH
    evidence_required: The gate and how a failure gets past.
    why: >-
      A check that is always green gives false assurance about everything behind it.
    category: reliability

  - id: AC-017
    criterion: >-
      Agent loops, retries, spending and queues are not set unbounded, and runs that change the same target
      cannot overlap (CWE-770).
    severity: MEDIUM
    evidence_required: The setting and the runaway or clash.
    why: >-
      A loop without a limit turns a small fault into an outage or a bill.
    category: reliability
