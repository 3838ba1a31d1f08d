"""Reports, exports and stopping."""
