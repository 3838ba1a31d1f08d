"""Qualification, verdicts and adjudication."""
