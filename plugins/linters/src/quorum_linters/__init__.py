"""ruff and ShellCheck as Quorum critics."""
