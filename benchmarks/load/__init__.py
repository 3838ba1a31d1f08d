"""Benchmarks of a running server. Everything stays on loopback."""
