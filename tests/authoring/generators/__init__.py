"""Derive the schemas, the references and the API listing from the code."""
