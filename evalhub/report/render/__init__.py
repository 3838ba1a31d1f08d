"""Blocks to HTML, text, LaTeX and figures.

This file imports nothing: two requests that first load it and a module of it would deadlock.
"""
