from annotations.campaigns import members
from annotations.studio import jobs
from annotations.studio.uploads import Upload
from tests.studio import world as support

RULES = {
    "schema": {"GET": "anyone"},
    "studio:home": {"GET": "researcher"},
    "studio:new": {"GET": "researcher", "POST": "researcher"},
    "studio:setup": {"GET": "author", "POST": "author"},
    "studio:setup-preview": {"POST": "author"},
    "studio:waiting": {"GET": "author"},
    "studio:series": {"GET": "viewer"},
    "studio:analyses": {"GET": "researcher", "POST": "researcher"},
    "studio:analysis": {"GET": "author", "POST": "author"},
    "studio:analysis-file": {"GET": "author"},
    "studio:invitation": {"GET": "anyone", "POST": "anyone"},
    "studio:overview": {"GET": "viewer", "POST": "editor"},
    "studio:annotators": {"GET": "viewer", "POST": "editor"},
    "studio:links-file": {"GET": "editor"},
    "studio:preview": {"GET": "viewer"},
    "studio:screen": {"GET": "viewer"},
    "studio:report": {"GET": "viewer"},
    "studio:report-file": {"GET": "viewer"},
    "studio:export": {"GET": "viewer"},
    "studio:settings": {"GET": "viewer", "POST": "editor"},
    "studio:change": {"GET": "author", "POST": "author"},
    "studio:clone": {"POST": "editor"},
    "studio:delete": {"POST": "owner"},
    "studio:members": {"GET": "viewer", "POST": "owner"},
    "studio:member": {"POST": "owner"},
    "studio:revoke": {"POST": "owner"},
    "api:protocols": {"GET": "researcher"},
    "api:columns": {"POST": "researcher"},
    "api:job": {"GET": "author"},
    "api:analyses": {"POST": "researcher"},
    "api:analysis": {"GET": "author"},
    "api:analysis-gold": {"GET": "author"},
    "api:series": {"GET": "viewer"},
    "api:campaigns": {"GET": "researcher", "POST": "researcher"},
    "api:campaign": {"GET": "viewer", "DELETE": "owner"},
    "api:state": {"PUT": "editor"},
    "api:link": {"POST": "editor"},
    "api:changes": {"POST": "editor"},
    "api:clones": {"POST": "editor"},
    "api:preview": {"GET": "viewer"},
    "api:annotators": {"GET": "viewer", "POST": "editor"},
    "api:members": {"GET": "viewer"},
    "api:member": {"PUT": "owner", "DELETE": "owner"},
    "api:invitations": {"GET": "viewer", "POST": "owner"},
    "api:invitation": {"DELETE": "owner"},
    "api:log": {"GET": "viewer"},
    "api:report": {"GET": "viewer"},
    "api:export": {"GET": "viewer"},
}

OUTPUTS = "id,model,prompt,response\n1,A,Hello,Hallo\n1,B,Hello,Servus\n"
RATINGS = "item,system,rater,value\n" + "".join(
    f"{item},{system},{rater},{(item * rater) % 3 + level}\n"
    for item in range(6)
    for system, level in (("A", 3), ("B", 1))
    for rater in range(3)
)


def arguments(world):
    campaign, owner = world.campaign, world.users["owner"]
    browser = support.signed_in(owner)

    def upload(path, **form):
        return browser.post(path, form).url.split("/")[-2]

    setup = upload("/new/", outputs=support.file("outputs.csv", OUTPUTS))
    analysis = upload("/analyses/", judgments=support.file("ratings.csv", RATINGS))
    change = upload(f"/campaigns/{campaign.slug}/settings/", change="withdraw", system="A")
    support.run_jobs()
    invitation, secret = members.invite(campaign, owner, "viewer", "A colleague")
    return {
        "upload": setup,
        "analysis": analysis,
        "studio:analysis": {"upload": analysis},
        "studio:analysis-file": {"upload": analysis},
        "studio:change": {"upload": change},
        "job": jobs.job_of(Upload(change, owner.pk)).pk,
        "group": campaign.group,
        "format": "json",
        "number": 1,
        "secret": secret,
        "invitation": invitation.pk,
        "member": campaign.memberships.get(role="viewer").pk,
    }
