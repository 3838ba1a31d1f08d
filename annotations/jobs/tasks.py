from django.db import close_old_connections

from annotations.jobs.runner import run_job
from evalhub.site.celery import app


@app.task(name="evalhub.run_job")
def run(job_id: str) -> None:
    try:
        run_job(job_id)
    finally:
        close_old_connections()
