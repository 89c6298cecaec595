name: powershell-code
version: "1.0"
domain: powershell
description: >-
  Defects in PowerShell scripts and modules that give wrong results, hide failures, damage systems or let an
  attacker in.
criteria:
  - id: PWS-001
    criterion: >-
      Conditions, loops and calculations do what names and help promise: no inverted test, wrong variable,
      unit or off-by-one range.
    severity: HIGH
    evidence_required: The line, an input and its wrong result.
    why: >-
      Administrative scripts apply a logic error to every account or machine that they touch.
    category: correctness

  - id: PWS-002
    criterion: >-
      Operators mean what is intended: no > or = as a test, text compared as numbers, array -eq $null, or
      mix-up of -match, -like, -contains.
    severity: HIGH
    evidence_required: The test and a value it gets wrong.
    why: >-
      In PowerShell > writes a file, the left operand sets the type, and comparing an array filters it.
    category: correctness

  - id: PWS-003
    criterion: >-
      Code works for zero, one or many results; pipeline input is handled in process, and stray output does
      not join a return value.
    severity: HIGH
    evidence_required: The line and the value really produced.
    why: >-
      One result is unwrapped to a scalar, and anything that a function does not capture becomes part of its
      result.
    category: correctness

  - id: PWS-004
    criterion: >-
      Calls and strings parse as meant: real parameters, no f(a, b) calls, right quotes and $(), no Format-*
      output used as data.
    severity: HIGH
    evidence_required: The expression and what it evaluates to.
    why: >-
      Many of these mistakes run without an error and pass the wrong value along.
    category: correctness

  - id: PWS-005
    criterion: >-
      Variables hold what is assumed: $using: in jobs and remote blocks, no lost child-scope write or
      clobbered automatic variable.
    severity: HIGH
    evidence_required: The assignment and the use that misses it.
    why: >-
      A variable outside its scope is silently null, which can widen a filter or shorten a path.
    category: correctness

  - id: PWS-006
    criterion: >-
      Empty parameters, failed look-ups and later result pages are handled before the script acts on the
      result (CWE-20).
    severity: HIGH
    evidence_required: The use and the case it misses.
    why: >-
      Acting on null or on the first page alone gives an incomplete job that reports success.
    category: completeness

  - id: PWS-007
    criterion: >-
      Syntax, encodings and conversions suit the declared version; dates survive other cultures and JSON is
      not cut by -Depth.
    severity: MEDIUM
    evidence_required: The line and where it fails.
    why: >-
      Windows PowerShell 5.1 and PowerShell 7 differ in operators and default encodings, and ConvertTo-Json
      keeps only two levels by default.
    category: correctness

  - id: PWS-008
    criterion: >-
      Cmdlet failures that matter stop the work: try uses -ErrorAction Stop or the preference, and catch or
      SilentlyContinue hides none (CWE-390).
    severity: HIGH
    evidence_required: The command and what runs after it fails.
    why: >-
      Non-terminating errors bypass catch, so the next step runs as if the last had worked.
    category: reliability

  - id: PWS-009
    criterion: >-
      Native commands are checked through $LASTEXITCODE or ExitCode, and a failed script exits non-zero
      (CWE-252).
    severity: HIGH
    evidence_required: The call and the false success.
    why: >-
      By default a failing program raises no exception, and a scheduler sees only the exit code.
    category: reliability

  - id: PWS-010
    criterion: >-
      Deletes, mirrors and bulk changes cannot widen through an empty variable, wildcard or bad filter, or
      follow a failed backup.
    severity: CRITICAL
    evidence_required: The command and the data lost.
    why: >-
      A null variable can turn a subfolder into the root of a drive, and -Path expands wildcards where
      -LiteralPath does not.
    category: reliability

  - id: PWS-011
    criterion: >-
      Where -WhatIf, -Confirm or a dry run is offered, every change obeys it, including native, REST and .NET
      calls.
    severity: HIGH
    evidence_required: The offer and the unguarded change.
    why: >-
      Operators use a preview precisely when they are unsure that the change is safe.
    category: reliability

  - id: PWS-012
    criterion: >-
      Sessions, streams and stopped services are released or restored on failure, and waits and retries end
      (CWE-772, CWE-835).
    severity: MEDIUM
    evidence_required: The line and the path that leaks or hangs.
    why: >-
      An unattended script can leave a service down or wait for ever.
    category: reliability

  - id: PWS-013
    criterion: >-
      Untrusted text never becomes code through Invoke-Expression, a built script block, cmd /c, SQL or an
      LDAP filter (CWE-94, CWE-78, CWE-89).
    severity: CRITICAL
    evidence_required: The sink and where its input comes from.
    why: >-
      Injected text runs with the script's rights, which are often administrative. See ASVS 4.0.3, 5.2.4,
      5.3.4, 5.3.7 and 5.3.8.
    category: security

  - id: PWS-014
    criterion: >-
      Untrusted names cannot steer a read, write or extraction outside the intended folder (CWE-22).
    severity: CRITICAL
    evidence_required: The path and a value that escapes.
    why: >-
      Join-Path does not stop parent segments from leaving the base folder. See ASVS 4.0.3, 12.3.1.
    category: security

  - id: PWS-015
    criterion: >-
      Certificate checks stay on, credentials travel encrypted, and downloads are authenticated before they
      run (CWE-295, CWE-319, CWE-494).
    severity: HIGH
    evidence_required: The call and what an attacker can do.
    why: >-
      Anybody on the network path can otherwise read the credentials or replace the installer. See ASVS 4.0.3,
      9.2.1 and 10.3.2.
    category: security

  - id: PWS-016
    criterion: >-
      Secrets stay out of output, transcripts, plain files and process arguments, and are not made with
      Get-Random (CWE-532, CWE-338).
    severity: HIGH
    evidence_required: The line and how the secret is obtained.
    why: >-
      Transcripts and process logs are collected centrally and read widely. See ASVS 4.0.3, 7.1.1 and 6.3.1.
    category: security

  - id: PWS-017
    criterion: >-
      No needless broad access: Everyone write ACLs, elevated tasks run from user-writable paths, or defences
      left off (CWE-732, CWE-250).
    severity: HIGH
    evidence_required: The change and who gains by it.
    why: >-
      These changes outlive the script and give local users a way to become administrators. See ASVS 4.0.3,
      4.1.3.
    category: security
