"""Checks the scripts, styles and templates for `make check`. With `--fix`, formats them."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]
LONGEST_LINE = 120
DJANGO = ["templates", "annotations"]
JINJA = ["--profile=jinja", "evalhub/report/render/templates"]
DENO_FORMAT = ["deno", "fmt", "--no-config", f"--line-width={LONGEST_LINE}"]
# Deno's linter knows the globals of a server only, and has no setting for more.
BROWSER_GLOBALS = {
    *("CSS", "DOMParser", "Highlight", "MutationObserver", "NodeFilter", "Option", "Range"),
    *("ResizeObserver", "StaticRange", "document", "getComputedStyle", "getSelection", "history"),
    *("innerHeight", "matchMedia", "scrollBy", "scrollTo", "scrollX", "scrollY"),
}
# The classes `text` and `report-text` show white space, which the formatter cannot know.
PADDED_TEXT = re.compile(r'class="[^"]*\btext\b[^"]*"(?:\{%.*?%\}|[^>])*+>\s')


def run(tool, *arguments, **options):
    return subprocess.run(
        [Path(sysconfig.get_path("scripts"), tool), *arguments],
        cwd=ROOT,
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
        **options,
    )


def files(*patterns):
    return sorted(path.relative_to(ROOT) for one in patterns for path in ROOT.glob(one))


def script_problems(scripts):
    lint = ["deno", "lint", "--no-config", "--json", "--rules-include=no-undef"]
    found = json.loads(run(*lint, *scripts, stdout=subprocess.PIPE).stdout)
    for error in found["errors"]:
        yield f"{error['file_path']}: {error['message']}"
    for one in found["diagnostics"]:
        if one["code"] != "no-undef" or one["message"].split()[0] not in BROWSER_GLOBALS:
            yield f"{one['filename']}:{one['range']['start']['line']}: {one['message']}"


def text_problems(path):
    text = (ROOT / path).read_text("utf-8")
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > LONGEST_LINE:
            yield f"{path}:{number}: the line is longer than {LONGEST_LINE} characters"
    for padded in PADDED_TEXT.finditer(text):
        number = text.count("\n", 0, padded.start()) + 1
        yield f"{path}:{number}: users would see this indentation; put the text in a span.text"


def main(should_fix):
    scripts, styles = files("static/**/*.js"), files("static/**/*.css")
    templates = files("templates/**/*.html", "annotations/**/*.html", "evalhub/**/*.html")
    formatting, linting = (
        ([], ["--fix"]) if should_fix else (["--check"], ["--output-format=concise"])
    )
    commands = [[*DENO_FORMAT, *formatting, *scripts, *styles]]
    for kind in (DJANGO, JINJA):
        commands += [["djangofmt", "check", *linting, *kind], ["djangofmt", *formatting, *kind]]
    results = [run(*command, capture_output=True, text=True) for command in commands]
    problems = [result.stdout + result.stderr for result in results if result.returncode]
    problems += script_problems(scripts)
    problems += [one for path in (*scripts, *styles, *templates) for one in text_problems(path)]
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main(should_fix="--fix" in sys.argv))
