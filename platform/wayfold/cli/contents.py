"""The list of commands in `wayfold --help`."""

import re
from typing import Any

from typer.core import TyperGroup

# In the order of use. A command that is not here is some method's own.
SECTIONS = {
    "Start": "demo up down status",
    "Data": "ingest prepare datasets export sql",
    "Runs": "methods run sweep runs show compare cancel cut branch keep",
    "Clusters": "clusters name recluster apply repeat features flows cube",
    "Results of one method": "",
    "Records": "audit verify delete restore purge backup",
    "For a team": "serve worker workers upgrade token",
}


class Contents(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        placed = " ".join(SECTIONS.values()).split()
        others = [name for name in self.commands if name not in placed]
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), _gist(self.commands[name].help)) for name in names.split() or others]
                )


def _gist(text: str | None) -> str:
    """Its first sentence."""
    return re.split(r"(?<=\.)\s", text or "", maxsplit=1)[0]
