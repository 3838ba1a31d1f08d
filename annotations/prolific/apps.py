from django.apps import AppConfig


class ProlificConfig(AppConfig):
    name = "annotations.prolific"

    def ready(self) -> None:
        from annotations.crowd.providers import register
        from annotations.prolific.provider import ProlificProvider

        register(ProlificProvider())
