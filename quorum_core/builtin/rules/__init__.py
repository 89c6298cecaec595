"""The ten pre-screen rules. Every run imports them all, so parsers and patterns load late."""
