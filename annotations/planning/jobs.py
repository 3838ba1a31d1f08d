from annotations.planning import pilots, steering  # noqa: F401 (they register their jobs)
