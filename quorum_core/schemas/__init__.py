"""JSON Schemas for the files that users write and the documents that commands print.

They are generated: `python tests/authoring/regenerate.py`.
"""
