"""What annotators see and answer."""
