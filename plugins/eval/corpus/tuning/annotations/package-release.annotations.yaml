artifact: artifacts/shell/package-release.sh
artifact_sha256: a2cd5e1ea26715a350367e29fe6c7db9ca1ed6f9d61999d6ccce7168199afe5d
expected_verdict: PASS
findings: []
false_positive_traps:
- description: Variables inside [[ ]] are not split or globbed, so they need no quotes there.
  location: line 12
- description: The removed path is a read-only result of mktemp, and the script ends earlier if mktemp
    fails.
  location: line 24
- description: set -e holds in the subshell, so a failed cd ends the script.
  location: line 34
metadata:
  rubric: shell-script
  labelled_by: model
