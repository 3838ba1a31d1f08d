"""The researcher's pages, API and commands."""
