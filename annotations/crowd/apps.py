from django.apps import AppConfig


class CrowdConfig(AppConfig):
    name = "annotations.crowd"

    def ready(self) -> None:
        from annotations.collection.extensions import register
        from annotations.crowd.extension import Panels

        register(Panels())
