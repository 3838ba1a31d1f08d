"""Annotators, their tasks and their judgments."""
