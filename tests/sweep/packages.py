"""The lists of packages, and where the sweep keeps what it makes of them."""

import hashlib
import os
import random
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PROJECT_CACHE = Path(os.environ.get("LOADLENS_CACHE") or USER_CACHE / "loadlens").absolute()
CACHE = PROJECT_CACHE / "sweep"
SYSTEMS = ("linux", "windows")


def other_system(system: str) -> str:
    return SYSTEMS[1 - SYSTEMS.index(system)]


@dataclass(frozen=True)
class Package:
    """One line of a round; rounds/README.md describes the columns."""

    registry: str
    name: str
    runs_on: str
    requirements: str
    other_release: str
    first_use: str

    @property
    def systems(self) -> tuple[str, ...]:
        return SYSTEMS if self.runs_on == "both" else (self.runs_on,)

    @property
    def folder(self) -> Path:
        # Named after the whole line, so that an edited line is loaded anew.
        return CACHE / "cases" / f"{self.name}-{hashlib.sha256(repr(self).encode()).hexdigest()[:6]}"

    def dice(self, system: str, purpose: str) -> random.Random:
        return random.Random(f"{self.name} {system} {purpose}")


def read_rounds() -> dict[int, list[Package]]:
    files = sorted((HERE / "rounds").glob("*.tsv"), key=lambda file: int(file.stem))
    return {int(file.stem): [Package(*line.split("\t")) for line in file.read_text().splitlines()] for file in files}
