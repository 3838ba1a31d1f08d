from annotations.campaigns.models import Membership

RULES = {
    "studio:plan": {"GET": "researcher"},
    "studio:goal": {"GET": "viewer", "POST": "editor"},
    "api:plan": {"GET": "researcher"},
    "api:goal": {"GET": "viewer"},
}


def arguments(world):
    adaptive = world.launch(goal="best")
    for role in ("editor", "viewer"):
        Membership.objects.create(campaign=adaptive, user=world.users[role], role=role)
    return {"slug": adaptive.slug}
