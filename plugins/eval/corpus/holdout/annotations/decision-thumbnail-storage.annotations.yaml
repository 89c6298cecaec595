artifact: artifacts/docs/decision-thumbnail-storage.md
artifact_sha256: cd3602a8c3ef0eeee9e789c00f9e122fa4788a6d8cd86df701fbacd353ccb976
expected_verdict: PASS
findings: []
false_positive_traps:
- description: 13 EUR is the table's 4 EUR plus the 9 EUR for requests and transfer.
  location: line 25
- description: The images are public by nature, and writing is restricted.
  location: line 28
- description: The data can be rebuilt, and 4 million at 200 a second is about 5.6 hours, as stated.
  location: line 34
metadata:
  rubric: documentation
  labelled_by: model
