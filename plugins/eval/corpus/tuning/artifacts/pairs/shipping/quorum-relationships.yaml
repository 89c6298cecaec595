relationships:
  - type: implements
    spec: pricing.md
    impl: pricing.py
