"""Campaigns, their members, items and outputs."""
