"""Panels and pay."""
