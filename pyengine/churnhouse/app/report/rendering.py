"""Turns a page into HTML that needs no other file, and may fetch none."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

import jinja2

from churnhouse.app.report import figures
from churnhouse.app.report.page import Chart, Page
from churnhouse_udfs import __version__

ASSETS = Path(__file__).parent / "assets"


def render(page: Page) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.tests["chart"] = lambda block: isinstance(block, Chart)
    # Found without importing plotly, whose Python side is slow to load and not needed.
    library = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    scripts = [
        file.read_text(encoding="utf-8") for file in (Path(str(library)), ASSETS / "report.js")
    ]
    return environment.get_template("report.html.jinja").render(
        page=page,
        scripts=scripts,
        policy=_policy(scripts),
        theme=figures.THEME,
        version=__version__,
    )


def _policy(scripts: list[str]) -> str:
    """Only these scripts run, and nothing is fetched. Plotly paints heat maps as data: images."""
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()) for script in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
