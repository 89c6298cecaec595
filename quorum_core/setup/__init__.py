"""Setting Quorum up on a machine: keys, the user's settings, a diagnosis and the agents' skills."""
