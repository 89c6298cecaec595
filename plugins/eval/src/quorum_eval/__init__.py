"""Scores Quorum's critics on labelled artifacts."""
