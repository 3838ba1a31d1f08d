from annotations.rounds import comparing  # noqa: F401 (it registers its job)
