"""Hosts of pull requests on loopback, all driven in the same way."""
