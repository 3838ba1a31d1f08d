"""Commands that use the database."""
