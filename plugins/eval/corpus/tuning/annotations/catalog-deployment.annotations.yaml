artifact: artifacts/config/catalog-deployment.yaml
artifact_sha256: cfaf4134461a10ab8746020feeb089ad57246469fd053705e42b96ebd5421dd4
expected_verdict: PASS
findings: []
false_positive_traps:
- description: A surge of one lets the rollout proceed with no pod unavailable.
  location: line 11
- description: A container has to listen on the pod's address to be reached by probes and services.
  location: line 34
- description: The value is the path of a mounted secret, not a password.
  location: line 40-41
metadata:
  rubric: agent-config
  labelled_by: model
