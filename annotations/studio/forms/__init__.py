"""What the researcher fills in."""
