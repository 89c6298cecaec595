# Globs are relative to the reviewed repository, and paths to this file.
rubrics:
  "services/**/*.py": house-service
critics: [house-logging]
verdict_rules: verdict-rules.yaml
