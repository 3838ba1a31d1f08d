"""Which judgments to ask for, and when to stop."""
