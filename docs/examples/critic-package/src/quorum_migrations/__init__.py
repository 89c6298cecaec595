"""Critics for SQL migrations."""

from pathlib import Path

from quorum_core import CriticSpec, hookimpl, lazy


@hookimpl
def quorum_critics() -> list[Path | CriticSpec]:
    return [
        Path(__file__).with_name("migrations.yaml"),
        CriticSpec(
            "destructive-sql",
            lazy("quorum_migrations.destructive:DestructiveSql"),
            description="Statements that delete stored data",
            offline=True,
        ),
    ]
