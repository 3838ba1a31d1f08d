"""Prolific as a panel: its link, its API, and the page for a key, a draft and approvals."""
