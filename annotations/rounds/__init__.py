"""Comparing two rounds of judgments, or two versions of the instructions."""
