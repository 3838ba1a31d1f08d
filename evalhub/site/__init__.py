"""The shell around the Django apps: settings, routes, middleware, Celery and processes."""
