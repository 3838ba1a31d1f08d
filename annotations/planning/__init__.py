"""Planning a study's size, and steering a campaign that has a goal."""
