"""Plans, replays and adaptive studies, read from a study and put into words."""
