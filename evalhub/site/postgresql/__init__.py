"""Django's PostgreSQL backend, quick to recover from a restart of the database."""
