"""One module a layout. Each `read` gives what it found, or None for a file of another layout."""
