"""Claude as a Quorum critic, through its CLI or its API."""
