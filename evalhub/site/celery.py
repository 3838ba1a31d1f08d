"""The Celery app. Messages only point at a job's row, which is the truth."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.site.settings")
EMBEDDED = settings.CELERY_BROKER_URL.startswith("sqla+")

app = Celery("evalhub", broker=settings.CELERY_BROKER_URL, include=["annotations.jobs.tasks"])
app.conf.update(
    task_ignore_result=True,
    # The sweep sends a job again, so nobody need wait for a broker that is down.
    task_publish_retry=False,
    broker_connection_timeout=2,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # The embedded broker has one worker; on Redis, several share the jobs evenly.
    worker_prefetch_multiplier=0 if EMBEDDED else 1,
)

if EMBEDDED:
    from kombu.transport.sqlalchemy import Transport

    # As a transport option this would be handed to SQLAlchemy, which refuses it.
    Transport.polling_interval = 0.25
else:
    app.conf.broker_transport_options = {"socket_connect_timeout": 2, "socket_timeout": 5}
