"""A service with a planted fault: it works on one machine only."""

from pathlib import Path


def export(rows: list[str]) -> None:
    Path("/home/deploy/exports/today.csv").write_text("\n".join(rows))
