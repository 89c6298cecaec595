"""Settings and policy, from files to values."""
