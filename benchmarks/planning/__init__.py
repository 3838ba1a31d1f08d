"""The figures in docs/planning.md."""
