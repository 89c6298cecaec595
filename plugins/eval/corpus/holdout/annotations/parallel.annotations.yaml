artifact: artifacts/code/parallel.go
artifact_sha256: 6d782d386a298744f5f6492689c12d930dacb79e8cc972422835e5a1edfe0da6
expected_verdict: PASS
findings: []
false_positive_traps:
- description: The send waits only for a running call, which Map has to wait for anyway; the slot left
    at the break blocks nobody.
  location: line 33
- description: Each goroutine writes its own element, and the slices are read only after Wait, so there
    is no race.
  location: line 47
- description: errors.Join drops nil entries and returns nil when all are nil.
  location: line 52
metadata:
  rubric: python-code
  labelled_by: model
