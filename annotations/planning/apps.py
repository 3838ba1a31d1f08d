from django.apps import AppConfig


class PlanningConfig(AppConfig):
    name = "annotations.planning"

    def ready(self) -> None:
        from annotations.collection.extensions import register
        from annotations.planning.steering import Adaptive

        register(Adaptive())
