"""The types that every part of the library shares, its translations and its own files."""
