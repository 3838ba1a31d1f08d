RULES = {
    "studio:metrics": {"GET": "viewer", "POST": "editor"},
    "studio:unmatched-scores": {"GET": "viewer"},
    "api:metrics": {"GET": "viewer", "PATCH": "editor"},
    "api:metrics-retry": {"POST": "editor"},
    "api:scores": {"POST": "editor", "DELETE": "editor"},
}
