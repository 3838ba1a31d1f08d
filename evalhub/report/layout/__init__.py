"""A report as blocks, in the reader's language. Nothing here computes a figure."""
