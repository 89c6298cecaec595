"""The review: from paths to a verdict."""
