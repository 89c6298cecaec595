"""A saved run: its folder, resuming it and replaying it."""
