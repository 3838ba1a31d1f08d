"""A page of the site as one file, which opens without a server."""

import base64
import json
import mimetypes
import posixpath
import re

from evalhub.core.paths import STATIC

_LINKED = re.compile(r'<(link|script)\b[^>]*?(?:href|src)="/static/([^"]+)"[^>]*>(?:</script>)?')
_NAMED = re.compile(r'(<[a-z][^<>]*? data-[\w-]+=")/static/([\w/.-]+\.js)"')
_RELATIVE = re.compile(r'((?:from|import)\s*\(?)"(\.\.?/[\w/.-]+\.js)"')
_BESIDE = re.compile(r"new URL\((.+), import\.meta\.url\)")
_PRINT = """@media print {
  * { print-color-adjust: exact; }
  .source-pane, .source-sheet, .questions, .segments, .bar {
    position: static !important; block-size: auto !important; max-block-size: none !important;
    overflow: visible !important;
  }
  .actions, .keys, .dock { display: none !important; }
  fieldset { break-inside: avoid; }
}"""


def standalone(html: str) -> str:
    """Stylesheets go into the page. So do scripts, unchanged but for how they name each other."""
    modules: dict[str, str] = {}

    def inlined(found: re.Match[str]) -> str:
        tag, name = found.groups()
        if tag == "script":
            return f'<script type="module">import "{_module(name, modules)}";</script>'
        if name.endswith(".css"):
            return f"<style>\n{(STATIC / name).read_text('utf-8')}</style>"
        return found[0].replace(f"/static/{name}", _data_url(name, (STATIC / name).read_bytes()))

    html = _LINKED.sub(inlined, html)
    html = _NAMED.sub(lambda found: f'{found[1]}{_module(found[2], modules)}"', html)
    imports = f'<script type="importmap">{json.dumps({"imports": modules})}</script>\n'
    html = html.replace("<title>", f"{imports}<title>", 1)
    return html.replace("</head>", f"<style>{_PRINT}</style>\n</head>", 1)


def _module(name: str, modules: dict[str, str]) -> str:
    """The name under which the import map holds it, and all that it imports."""
    key = f"evalhub/{name}"
    if key not in modules:
        modules[key] = ""

        def renamed(found: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
            return f'{found[1]}"{_module(other, modules)}"'

        source = _RELATIVE.sub(renamed, (STATIC / name).read_text("utf-8"))
        source = _BESIDE.sub(lambda found: f"({_neighbours(name, modules)})[{found[1]}]", source)
        modules[key] = _data_url(name, source.encode())
    return key


def _neighbours(name: str, modules: dict[str, str]) -> str:
    """For a script that works out at run time which files of its folder it needs."""
    folder = (STATIC / name).parent
    scripts = {
        path.name: _module(path.relative_to(STATIC).as_posix(), modules)
        for path in sorted(folder.glob("*.js"))
    }
    styles = {
        one.name: _data_url(one.name, one.read_bytes()) for one in sorted(folder.glob("*.css"))
    }
    return json.dumps(scripts | styles)


def _data_url(name: str, content: bytes) -> str:
    kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
