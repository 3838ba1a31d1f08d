"""Checks the client's requests and the stand-in's replies against Prolific's OpenAPI description.

python -m benchmarks.prolific_schema publicapi.yaml
"""

import copy
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from jsonschema import Draft7Validator

from annotations.prolific.client import Draft, Prolific
from tests.support.endpoint import endpoint
from tests.support.prolific import KEY, FakeProlific
from tests.support.prolific_rules import problems_of_draft

OUTCOMES = ("completed", "screened_out", "failed_attention", "partial", "no_work", "no_consent")


def as_json_schema(node):
    """OpenAPI 3.0 has `nullable` for what JSON Schema says with a type."""
    if isinstance(node, list):
        return list(map(as_json_schema, node))
    if not isinstance(node, dict):
        return node
    plain = {name: as_json_schema(value) for name, value in node.items()}
    return {"anyOf": [{"type": "null"}, plain]} if node.get("nullable") is True else plain


def exchanges():
    """Every call that the client makes, with the stand-in's reply."""
    fake, seen = FakeProlific(), []

    def answer(received):
        seen.append((received, *fake(received)))
        return seen[-1][1:]

    with endpoint(answer) as served:
        fake.url = f"{served.url}/api/v1"
        client, codes = Prolific(fake.url, KEY), {outcome: outcome for outcome in OUTCOMES}
        study = client.create_draft(Draft("N", "D", "https://lab.example/j", codes, 3, 5, 90), "m")
        fake.add(1, study="its-part", parent=study)
        client.find_study("m"), client.submission("s1"), client.approve(study, ["s1"])
        client.reward(study)
    return seen


def main(path):
    description = as_json_schema(yaml.safe_load(Path(path).read_text("utf-8")))

    def problems(part, body):
        schema = part["content"]["application/json"]["schema"]
        validator = Draft7Validator({"allOf": [schema], "components": description["components"]})
        return [error.message for error in validator.iter_errors(body)]

    def operation(received):
        address = urlsplit(received.path).path
        routes = sorted(description["paths"], key=lambda route: route.count("{"))
        route = next(one for one in routes if re.fullmatch(re.sub(r"{\w+}", "[^/]+", one), address))
        return description["paths"][route][received.method.lower()]

    faults, seen = [], exchanges()
    for received, status, reply in seen:
        known = operation(received)
        found = problems(known["requestBody"], received.json) if received.json else []
        body = reply.decode() if isinstance(reply, bytes) else reply
        found += problems(known["responses"][str(status)], body)
        print(received.method, received.path, found or "conforms")
        faults += found
    # The control: both must refuse a request to return that gives no reason.
    wrong = copy.deepcopy(seen[0][0].json)
    del wrong["completion_codes"][-1]["actions"][0]["return_reason"]
    assert problems(operation(seen[0][0])["requestBody"], wrong)
    assert problems_of_draft(wrong)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
