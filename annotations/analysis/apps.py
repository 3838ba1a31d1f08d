from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "annotations.analysis"

    def ready(self) -> None:
        from annotations.analysis.judges.extension import Judges
        from annotations.analysis.scoring.services import Scores
        from annotations.collection.extensions import register

        register(Scores())
        register(Judges())
