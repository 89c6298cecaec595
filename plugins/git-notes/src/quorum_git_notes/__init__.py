"""Keeps Quorum's second opinions in Git notes."""
