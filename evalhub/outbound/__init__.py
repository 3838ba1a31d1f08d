"""The only code that sends requests."""
