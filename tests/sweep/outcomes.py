"""The record of a package's real loads, and what each of them means."""

import json
import re
from dataclasses import asdict, dataclass, field

from hosts import SUCCESS, TIMED_OUT
from packages import Package

WORKS, FAILS, WINE_GAP, UNRELATED = "works", "fails", "Wine's gap", "unrelated"

LOAD_FAILURE = re.compile(
    r"UnsatisfiedLinkError|cannot open shared object|DLL load failed|undefined symbol|version `\S+' not found"
    r"|Could not find module|cannot enable executable stack|Library \S+ \(which is needed|[Ll]ibrary not found"
    r"|Unable to find \w+ shared library|[Uu]nable to load |Could not find lib|No native library"
    r"|no library called|failed to find lib|library was not found|NoBackendError"
    r"|ERR_DLOPEN_FAILED|No native build was found|Could not locate the bindings|native (binding|module)|\w\.node\b"
)
ABSENT_DLL = re.compile(r"Library (\S+) \(which is needed by .*\) not found")
ABSENT_SO = re.compile(r"cannot open shared object")
EXCEPTION = re.compile(r"^(Caused by: )?[\w.$]*(Error|Exception)\b")
# Parts of Windows 10 that Wine 8 lacks.
WINDOWS_DLL = re.compile(r"api-ms-|ext-ms-|(dxcore|icu|icuuc|icuin|mfcore|coremessaging)\.dll", re.IGNORECASE)
WINE_STUB = re.compile(r"[Uu]nimplemented function|No implementation for")


@dataclass
class Load:
    system: str
    inputs: list[str]
    output: str
    fault: str = ""
    culprits: list[str] = field(default_factory=list)
    installed: str = ""

    @property
    def outcome(self) -> str:
        if self.output == SUCCESS:
            return WORKS
        if self.output.endswith(TIMED_OUT):
            return UNRELATED
        if self.fault:
            # It worked without the fault, so whatever went wrong is the fault's doing.
            return FAILS
        if WINE_STUB.search(self.output) or any(map(WINDOWS_DLL.match, ABSENT_DLL.findall(self.output))):
            return WINE_GAP
        if LOAD_FAILURE.search(self.output):
            return FAILS
        return WINE_GAP if self.system == "windows" and "Unhandled" in self.output else UNRELATED

    @property
    def message(self) -> str:
        """The line that says most about the failure."""
        lines = [line.strip() for line in self.output.splitlines() if line.strip()]
        for pattern in (ABSENT_DLL, WINE_STUB, ABSENT_SO, LOAD_FAILURE, EXCEPTION):
            if found := [line for line in lines if pattern.search(line)]:
                return (found[0] if pattern in (ABSENT_DLL, ABSENT_SO) else found[-1])[:300]
        return " ".join(lines[:1] + lines[1:][-1:])[:300]


def is_recorded(package: Package) -> bool:
    return (package.folder / "loads.json").exists()


def write_loads(package: Package, loads: list[Load]) -> None:
    (draft := package.folder / "loads.draft").write_text(json.dumps([asdict(load) for load in loads], indent=1))
    draft.rename(package.folder / "loads.json")


def read_loads(package: Package) -> list[Load]:
    return [Load(**fields) for fields in json.loads((package.folder / "loads.json").read_text())]
