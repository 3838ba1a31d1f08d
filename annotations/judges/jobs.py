from annotations.judges import people, trials  # noqa: F401 (they register their jobs)
