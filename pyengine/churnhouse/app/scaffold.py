"""`churnhouse init`: a dbt project that uses the package."""

import shlex
from pathlib import Path

import yaml

from churnhouse.app.package import package_dir
from churnhouse_udfs.errors import ChurnhouseError

TEMPLATES = Path(__file__).parent / "templates"


def init(folder: Path) -> str:
    """Write the project, and return what to do next."""
    sources = {
        name: TEMPLATES / "project" / name for name in ("dbt_project.yml", "models/events.sql")
    } | {"profiles.yml": TEMPLATES / "profiles.yml"}
    files = {name: source.read_text(encoding="utf-8") for name, source in sources.items()}
    # The copy that pip installed always matches the Python half.
    files["packages.yml"] = yaml.safe_dump({"packages": [{"local": str(package_dir())}]})
    if taken := [name for name in files if (folder / name).exists()]:
        raise ChurnhouseError(
            f"{folder} already has {', '.join(taken)}, so nothing was written. Name a new folder, "
            "or see docs/dbt.md to add the package to an existing project."
        )
    for subfolder in ("models", "data"):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return (
        f"Wrote a dbt project to {folder}. Put your log in data/events.csv, or point\n"
        f"models/events.sql at it, then:\n\n  cd {shlex.quote(str(folder))}\n  dbt deps\n  dbt run"
    )
