"""Model fields that the apps share."""

import json
from typing import Any

from django.db import models


class JSONText(models.JSONField):
    """JSON kept as text: PostgreSQL's own type reorders keys, and their order is often shown."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value, ensure_ascii=False)
