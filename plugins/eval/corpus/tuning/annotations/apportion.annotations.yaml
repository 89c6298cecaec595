artifact: artifacts/python/apportion.py
artifact_sha256: 7b125d33d1bd8fd3136422aab65af120ae587e8776d6c25fc85ae4bb723d020a
expected_verdict: PASS
findings: []
false_positive_traps:
- description: The exact type test also rejects bool, which isinstance would accept.
  location: line 7
- description: The total is checked to be positive, and what the division drops is handed out below.
  location: line 36
- description: There are always fewer spare cents than non-zero remainders, so none is lost and a zero
    weight gets none.
  location: line 40
metadata:
  rubric: python-code
  labelled_by: model
