"""The reviewed repository: its targets, a change to it, and a masked view with look-ups."""
