"""The built-in stages: the cross-check, and fixing."""
