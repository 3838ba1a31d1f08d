from django.apps import AppConfig


class HandoverConfig(AppConfig):
    name = "annotations.handover"

    def ready(self) -> None:
        from annotations.collection.extensions import register
        from annotations.handover.conduct import ConductExtension

        register(ConductExtension())
