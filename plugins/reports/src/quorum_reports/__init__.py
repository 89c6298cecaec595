"""SARIF, GitHub, JUnit, HTML and audit reports for Quorum."""
