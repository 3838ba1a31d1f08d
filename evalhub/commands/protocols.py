"""`evalhub protocols`: the presets, each with an example campaign."""

import argparse
from itertools import groupby

from evalhub.commands.console import print_json
from evalhub.core.paths import EXAMPLES
from evalhub.protocols import FAMILIES, example_path, presets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with each example's path")


def run(args: argparse.Namespace) -> None:
    protocols = presets()
    if args.json:
        fields = {"name", "description", "title", "family", "when", "citation"}
        print_json(
            [
                one.model_dump(include=fields) | {"example": str(example_path(one.name))}
                for one in protocols
            ]
        )
        return
    width = max(len(one.name) for one in protocols)
    for family, members in groupby(protocols, key=lambda one: one.family):
        print(FAMILIES[family])
        for one in members:
            print(f"  {one.name:{width}}  {one.description}")
        print()
    print(f"To try one: evalhub create {EXAMPLES / 'NAME.yaml'}")
