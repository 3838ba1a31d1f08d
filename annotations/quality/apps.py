from django.apps import AppConfig


class QualityConfig(AppConfig):
    name = "annotations.quality"

    def ready(self) -> None:
        from annotations.collection.extensions import register
        from annotations.quality.extension import QualityControl

        register(QualityControl())
