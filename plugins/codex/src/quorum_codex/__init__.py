"""The Codex CLI as a Quorum critic."""
