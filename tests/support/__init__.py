"""Servers and installers that several test folders share."""
