"""Proposes and rechecks patches for Quorum's findings."""
