"""Creating campaigns, and changing them after launch."""
