description: Migrations that are unsafe on a live database
prompt_template: |
  {ARTIFACT_TEXT}

  {PRESCREEN_EVIDENCE}{EXTRA_CONTEXT}
  Your role is to judge a database migration. If this file is not one, report nothing.
  Assume that the tables are large and in use, and that the previous release keeps running until
  the migration is over. Report a statement that fails on existing rows, that blocks writes while
  it scans or rewrites a table, or that removes or renames something which that release may read.
  Quote the statement, say what users would notice, and give the steps that avoid it.
