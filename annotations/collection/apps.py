from django.apps import AppConfig


class CollectionConfig(AppConfig):
    name = "annotations.collection"

    def ready(self) -> None:
        from annotations.collection.assignments.extension import Documents
        from annotations.collection.extensions import register

        register(Documents())
