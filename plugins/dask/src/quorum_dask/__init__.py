"""Sends Quorum's tasks to a Dask scheduler."""
