"""Researchers and their tokens."""
