relationships:
  - {type: documents, source: orders.py, docs: orders.md}
