name: research-synthesis
version: "1.0"
domain: research
description: >-
  Defects in literature reviews, analyses and research reports that make their conclusions unsafe to act on.
  Sources are judged by what the document itself says about them.
criteria:
  - id: RS-001
    criterion: >-
      The main conclusion is not the opposite of, or refuted by, the results that the document presents.
    severity: CRITICAL
    evidence_required: The conclusion and the results against it.
    why: >-
      Supporting a decision is the document's main job, and it fails when its own evidence points the other
      way.
    category: correctness

  - id: RS-002
    criterion: >-
      A figure, finding or source is reported the same way in the summary, body, tables and references.
    severity: HIGH
    evidence_required: Both passages that disagree.
    why: >-
      Many readers see only the summary, which is often left behind when the body is revised.
    category: correctness

  - id: RS-003
    criterion: >-
      Totals, averages, percentages and study counts follow from the data; percent and points, relative and
      absolute change are kept apart.
    severity: HIGH
    evidence_required: The figures and the correct calculation.
    why: >-
      Derived numbers are quoted onward without the data that would expose the error.
    category: correctness

  - id: RS-004
    criterion: >-
      Causal claims rest on a design that supports them, not on correlation, self-selection or a bare
      before-and-after comparison.
    severity: HIGH
    evidence_required: The claim and the design described.
    why: >-
      Acting on a correlation changes nothing if a third factor is the cause.
    category: correctness

  - id: RS-005
    criterion: >-
      Claims stay within the population, setting, period and outcome that were studied.
    severity: HIGH
    evidence_required: The claim and the study's narrower scope.
    why: >-
      A result from a small pilot or a proxy measure may not hold where the reader will apply it.
    category: correctness

  - id: RS-006
    criterion: >-
      Statistics are read rightly: intervals and p-values fit the wording, and a null result is not taken as
      proof of no effect.
    severity: HIGH
    evidence_required: The statistic and its misreading.
    why: >-
      Misread uncertainty turns noise into a finding or hides a real effect.
    category: correctness

  - id: RS-007
    criterion: >-
      Compared or pooled results share a measure, baseline and denominator, and no data set counts twice as
      independent support.
    severity: HIGH
    evidence_required: The results and why they do not combine.
    why: >-
      Unlike measures give an arbitrary ranking, and one study repeated looks like agreement.
    category: correctness

  - id: RS-008
    criterion: >-
      Each figure, quotation or empirical claim that a conclusion rests on has an identifiable source or
      stated method.
    severity: HIGH
    evidence_required: The claim and the conclusion it carries.
    why: >-
      A reader cannot check what cannot be traced. Common knowledge needs no citation.
    category: completeness

  - id: RS-009
    criterion: >-
      Each citation has a matching reference whose described topic and date can support the claim.
    severity: MEDIUM
    evidence_required: The citation and its entry, or the gap.
    why: >-
      A dangling or unrelated citation gives only the look of support.
    category: completeness

  - id: RS-010
    criterion: >-
      Contrary results and harms that the document mentions are weighed in its conclusions, not dropped
      without a reason.
    severity: HIGH
    evidence_required: The result and the conclusion ignoring it.
    why: >-
      Keeping only the favourable results overstates the case.
    category: completeness

  - id: RS-011
    criterion: >-
      Each stated research question is answered or declared open, and each recommendation traces to a finding.
    severity: MEDIUM
    evidence_required: The question or recommendation left loose.
    why: >-
      Readers assume that the stated scope was covered and that the advice comes from it.
    category: completeness

  - id: RS-012
    criterion: >-
      Confidence matches the evidence: small, dated, anecdotal or vendor-funded sources are not presented as
      settled fact.
    severity: MEDIUM
    evidence_required: The wording and the source's weakness.
    why: >-
      Readers take their sense of risk from the wording, not from the methods section.
    category: reliability

  - id: RS-013
    criterion: >-
      A review that claims to be systematic or complete says how sources were found and chosen, and follows
      its own rules.
    severity: MEDIUM
    evidence_required: The claim and the missing or broken rule.
    why: >-
      Without a method, nobody can tell a survey of the field from a convenient selection.
    category: reliability

  - id: RS-014
    criterion: >-
      Participants and confidential sources promised anonymity cannot be identified from quotes, roles or
      small groups (CWE-359).
    severity: HIGH
    evidence_required: The promise and the identifying detail.
    why: >-
      A job title and a location can identify somebody as surely as a name.
    category: security
