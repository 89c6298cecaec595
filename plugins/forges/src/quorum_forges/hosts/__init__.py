"""The interface to a host of pull requests, and a thin client for each host."""
