description: Logs that say too much about customers, or too little about failures
rubric_keywords: [logging]
prompt_template: |
  {ARTIFACT_TEXT}

  Criteria from the rubric {RUBRIC_NAME} {RUBRIC_VERSION}:
  {CRITERIA_TEXT}
  {PRESCREEN_EVIDENCE}{EXTRA_CONTEXT}
  Your role is logging. Follow each logged value back to where it comes from, and report the call
  if personal data can reach it. Also report a failure that is handled without a record which
  would let the engineer on call find the request. A file that runs no code has nothing to report.
