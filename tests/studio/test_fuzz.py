"""Schemathesis against the site's own schema. EVALHUB_FUZZ_EXAMPLES makes the run longer."""

import os
import socket
import subprocess
import sys

import pytest

from annotations.accounts.services import create_token

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


@pytest.fixture
def only_loopback(monkeypatch):
    """Whatever address or key the fuzzer makes up, the site calls nobody."""
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        if host not in ("localhost", "127.0.0.1"):
            raise socket.gaierror("tests stay on loopback")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.timeout(3600 if "EVALHUB_FUZZ_EXAMPLES" in os.environ else 300)
def test_no_request_breaks_the_server_or_its_schema(only_loopback, live_server, world, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(f"""
        headers = {{ Authorization = "Bearer {create_token(world.users["owner"], "fuzz")}" }}
        [parameters]
        slug = "{world.campaign.slug}"
        group = "{world.campaign.group}"
        task_id = "{world.task.public_id}"
        [[operations]]
        include-path-regex = "^/api/v1/work"
        headers = {{ Authorization = "Bearer {world.annotator.token}" }}
    """)
    examples = os.environ.get("EVALHUB_FUZZ_EXAMPLES", "6")
    options = ["--checks", CHECKS, "--phases", "fuzzing", "--max-examples", examples, "--seed", "1"]
    options += ["--no-shrink", "--generation-database", "none"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/schema/"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    print(run.stdout, run.stderr)
    assert run.returncode == 0
    assert world.campaign.log.count() > 1, "no request got past the sign-in"
