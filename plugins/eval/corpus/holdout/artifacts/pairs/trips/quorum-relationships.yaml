relationships:
  - type: schema_contract
    producer: events.py
    consumer: usage.py
