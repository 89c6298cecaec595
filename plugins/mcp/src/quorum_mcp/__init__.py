"""Quorum as an MCP server."""
