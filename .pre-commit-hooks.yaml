# pre-commit installs inside its clone of this repository, so the plugin is named by its path.
- id: quorum
  name: quorum
  description: Review the files of a commit, whole.
  entry: quorum run
  # The file names follow, and one may start with a dash.
  args: [--offline, --]
  language: python
  additional_dependencies: [./plugins/linters]
  types: [text]
  exclude: (^|/)quorum-baseline\.json$
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: quorum-staged
  name: quorum (staged changes)
  description: Review what a commit changes. Findings on other lines do not count.
  entry: quorum run --staged
  args: [--offline]
  language: python
  additional_dependencies: [./plugins/linters]
  # With only binary files to look at, Quorum would refuse to call the commit reviewed.
  types: [text]
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
