"""Rewrite the parameter tables in docs/ from the settings. --check only compares."""

import re
import sys
from dataclasses import fields
from pathlib import Path

from ssi_tdt_ros.runtime import options
from ssi_tdt_ros.tracking.settings import Settings, allowed

MARKED = re.compile(r"(<!-- parameters: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(match):
    lines = ["| parameter | default | allowed | meaning |", "|---|---|---|---|"]
    for name in match[2].split():
        kind = Settings if name == "Settings" else getattr(options, name)
        for spec in fields(kind):
            fixed = " (read-only)" if kind is Settings or spec.metadata["read_only"] else ""
            default = str(spec.default).lower() if isinstance(spec.default, bool) else spec.default
            meaning = spec.metadata["description"]
            lines.append(f"| `{spec.name}`{fixed} | {default} | {allowed(spec)} | {meaning} |")
    return match[1] + "\n".join(lines) + "\n" + match[3]


for page in (Path(__file__).parents[1] / "docs").glob("*.md"):
    old = page.read_text(encoding="utf-8")
    if (new := MARKED.sub(table, old)) != old:
        if "--check" in sys.argv:
            sys.exit(f"{page.name} is out of date; run tools/parameter_tables.py")
        page.write_text(new, encoding="utf-8")
