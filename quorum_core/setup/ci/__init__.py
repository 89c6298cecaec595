"""What `quorum init` writes into a repository. `plan.py` puts the parts together."""
