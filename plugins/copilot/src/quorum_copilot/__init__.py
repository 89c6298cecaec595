"""The Copilot CLI as a Quorum critic."""
