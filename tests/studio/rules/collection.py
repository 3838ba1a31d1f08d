from annotations.campaigns.media import media_path
from annotations.campaigns.services import mark_changed

RULES = {
    "health": {"GET": "anyone"},
    "collection:personal": {"GET": "anyone"},
    "collection:join": {"GET": "anyone", "POST": "anyone"},
    "collection:work": {"GET": "annotator"},
    "collection:qr": {"GET": "annotator"},
    "collection:media": {"GET": "annotator"},
    "collection:next": {"GET": "annotator"},
    "collection:recent": {"GET": "annotator"},
    "collection:document": {"GET": "annotator", "POST": "annotator"},
    "collection:submit": {"POST": "annotator"},
    "collection:instructions": {"GET": "annotator"},
    "collection:draft": {"GET": "annotator", "PUT": "annotator"},
    "collection:renew": {"POST": "annotator"},
    "collection:flag": {"POST": "annotator"},
    "collection:chat": {"GET": "annotator", "POST": "annotator"},
}


def arguments(world):
    picture = media_path("picture.svg")
    picture.parent.mkdir(parents=True, exist_ok=True)
    picture.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    item = world.task.unit.item
    item.media = [{"kind": "image", "location": picture.name}]
    item.save()
    mark_changed(world.campaign, texts_version="with a picture")
    return {
        "token": world.annotator.token,
        "code": world.campaign.join_code,
        "task_id": world.task.public_id,
        "number": 0,
    }
