from annotations.metrics import scores  # noqa: F401 (it registers its job)
