artifact: artifacts/shell/publish-site.sh
artifact_sha256: 1accc5f6e531fc94f7917102bdabbbaf675bae4933763ea3985702a3d4786bee
expected_verdict: PASS_WITH_NOTES
findings:
- id: GT-001
  description: $build is unquoted, so a build path with a space or a glob character is split and the copy
    fails or takes the wrong files.
  location: line 20
  severity: MEDIUM
  critic: correctness
- id: GT-002
  description: curl lacks --fail, so a 404 or 500 counts as healthy and a broken release is never rolled
    back.
  location: line 35
  severity: HIGH
  critic: correctness
- id: GT-003
  description: After failed health checks the script ends with status 0, although its header promises
    a non-zero exit.
  location: line 47-51
  severity: HIGH
  critic: correctness
false_positive_traps: []
metadata:
  rubric: shell-script
  labelled_by: model
