name: shell-script
version: "1.0"
domain: shell
description: >-
  Defects in POSIX shell and Bash scripts that give wrong results, hide failures, destroy files or let an
  attacker in.
criteria:
  - id: SH-001
    criterion: >-
      Tests and arithmetic mean what is intended: string or number operators, spacing, a && b || c, leading
      zeros, bounds and units.
    severity: HIGH
    evidence_required: The line, an input and its wrong result.
    why: >-
      A malformed test is often still a valid command that is simply always true.
    category: correctness

  - id: SH-002
    criterion: >-
      Values that can hold spaces, globs or a leading dash stay one operand: quoted, passed as "$@", not
      parsed from ls.
    severity: HIGH
    evidence_required: The expansion and a value that breaks it.
    why: >-
      Word splitting makes a command act on other files than the one named. A value known to be a plain word
      is safe.
    category: correctness

  - id: SH-003
    criterion: >-
      Variables hold what is assumed: not misspelled, lost in a pipeline or subshell, overwritten, or expanded
      at the wrong time.
    severity: HIGH
    evidence_required: The assignment and the use that misses it.
    why: >-
      The shell reads an unset variable as empty, and changes made in a subshell never reach its parent.
    category: correctness

  - id: SH-004
    criterion: >-
      Commands, flags, patterns and redirections do what the script says: right order, right match, no loop
      input eaten by ssh.
    severity: HIGH
    evidence_required: The command and what it really does.
    why: >-
      An unanchored pattern, an ungrouped find -o or a misplaced 2>&1 succeeds while doing something else.
    category: correctness

  - id: SH-005
    criterion: >-
      Syntax and options exist in the shell that the shebang names and on the platforms that the script
      claims.
    severity: HIGH
    evidence_required: The shebang or claim, and the construct.
    why: >-
      On many systems /bin/sh has no arrays or [[ ]], and GNU and BSD tools take different flags.
    category: correctness

  - id: SH-006
    criterion: >-
      Missing arguments, unknown options, empty output and globs that match nothing are handled before use
      (CWE-20).
    severity: MEDIUM
    evidence_required: The use and the case it misses.
    why: >-
      An unmatched glob stays literal and a missing argument becomes an empty string, so the script carries on
      with nonsense.
    category: completeness

  - id: SH-007
    criterion: >-
      A failed step stops work that depends on it, also where set -e is blind: pipelines, local x=$(cmd),
      conditions, background jobs (CWE-252).
    severity: HIGH
    evidence_required: The command and what runs after it fails.
    why: >-
      A failed dump piped into gzip still yields an archive. Explicit checks serve as well as set -e.
    category: reliability

  - id: SH-008
    criterion: >-
      Exit status is true: $? comes from the right command, failure exits non-zero, and set -e does not abort
      on a harmless grep or ((n++)).
    severity: HIGH
    evidence_required: The line and the wrong status or abort.
    why: >-
      CI, cron and calling scripts know only the exit status.
    category: reliability

  - id: SH-009
    criterion: >-
      rm, rsync --delete, dd and > cannot hit the wrong data after an empty variable, failed cd or failed
      backup, or truncate their input.
    severity: CRITICAL
    evidence_required: The command and the data lost.
    why: >-
      The shell has no undo, and an empty prefix turns a build folder into the root directory.
    category: reliability

  - id: SH-010
    criterion: >-
      Reruns and overlapping runs are safe: locks are atomic, appends do not pile up, and half-written files
      are not published (CWE-362).
    severity: MEDIUM
    evidence_required: The step and the sequence that breaks it.
    why: >-
      Scheduled jobs overlap, and people run a script again after it has failed halfway.
    category: reliability

  - id: SH-011
    criterion: >-
      Locks, mounts, child processes and stopped services are restored on every exit, and waits and retries
      end (CWE-772, CWE-835).
    severity: MEDIUM
    evidence_required: The line and the path that leaks or hangs.
    why: >-
      A stale lock or an endless wait blocks every later run.
    category: reliability

  - id: SH-012
    criterion: >-
      Untrusted text never becomes code through eval, source, sh -c, ssh, arithmetic, or a built sed, awk or
      SQL program (CWE-78, CWE-89).
    severity: CRITICAL
    evidence_required: The sink and where its input comes from.
    why: >-
      Quoting protects one round of parsing, and each of these starts another. See ASVS 4.0.3, 5.3.4 and
      5.3.8.
    category: security

  - id: SH-013
    criterion: >-
      Untrusted names cannot steer a read, write or extraction outside the intended folder (CWE-22).
    severity: CRITICAL
    evidence_required: The path and a value that escapes.
    why: >-
      Parent segments pass through quotes unchanged. See ASVS 4.0.3, 12.3.1.
    category: security

  - id: SH-014
    criterion: >-
      TLS, host-key and signature checks stay on, and downloads are authenticated before they run (CWE-295,
      CWE-494).
    severity: HIGH
    evidence_required: The command and the missing check.
    why: >-
      Anybody on the network path can otherwise choose the code that runs. See ASVS 4.0.3, 9.2.1 and 10.3.2.
    category: security

  - id: SH-015
    criterion: >-
      Secrets stay out of set -x traces, logs, process arguments and files that others can read (CWE-532,
      CWE-214).
    severity: HIGH
    evidence_required: The line and who can read the secret.
    why: >-
      Other local users can list process arguments, and traces end up in CI logs. See ASVS 4.0.3, 7.1.1.
    category: security

  - id: SH-016
    criterion: >-
      Temporary files in shared folders have unpredictable names and are created atomically, as by mktemp
      (CWE-377).
    severity: MEDIUM
    evidence_required: The path and the write to it.
    why: >-
      Another user can create the file first, or put a link in its place.
    category: security

  - id: SH-017
    criterion: >-
      Nothing trusted is made world-writable, and privileged code runs nothing from a path that others can
      write (CWE-732, CWE-427).
    severity: HIGH
    evidence_required: The command and who gains by it.
    why: >-
      Whoever can edit a file that root runs can become root. See ASVS 4.0.3, 4.1.3.
    category: security
