"""Files in and out. Import from the modules, so that reading a campaign does not load pandas."""
