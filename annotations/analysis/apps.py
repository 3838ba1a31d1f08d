from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "annotations.analysis"

    def ready(self) -> None:
        from annotations.analysis import adaptive_pilot  # noqa: F401 (registers its job)
        from annotations.analysis.adaptive import Adaptive
        from annotations.collection.extensions import register

        register(Adaptive())
