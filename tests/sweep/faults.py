"""Chooses and makes the one fault that each working package gets on each system."""

import os
import re
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

import maven
from packages import Package

LIBRARY_NAME = re.compile(r"\.(so(\.[\d.]+|_\w+)?|dll|pyd)$", re.IGNORECASE)
# Builds that have the header of one for x64 glibc or Windows.
OTHER_TARGET = re.compile(r"musl|alpine|android|bsd|sunos|solaris|dragonfly|ohos|haiku|arm64", re.IGNORECASE)
EXTENSION_MODULE = re.compile(r"\.(cpython-[^/]*\.so|abi3\.so|pyd)$")


@dataclass
class Fault:
    description: str
    inputs: list[Path]
    # A finding has the right culprit if it holds one of these.
    culprits: list[str]
    removed_entry: str = ""


def choose_kind(package: Package, system: str) -> str:
    """Depends on the package's line alone, so that what the fault needs can be fetched with the package."""
    kinds = ["removed"]
    if package.registry == "pypi":
        # Another platform's wheel is plain from its name, so it is the rarer fault.
        kinds += ["removed"] * 3 + ["platform"] * (package.runs_on == "both")
    elif word := maven.swappable(package):
        kinds += ["platform"] * ("{" in word) + ["dropped"] * (word[0] == "+")
        kinds += ["release"] * (package.other_release != "-")
    return package.dice(system, "kind").choice(kinds)


def is_for(head: bytes, system: str) -> bool:
    if system == "linux":
        return head[:5] == b"\x7fELF\x02" and head[7] in (0, 3) and head[18:20] == b"\x3e\x00"
    header = int.from_bytes(head[60:64], "little")
    return head[:2] == b"MZ" and head[header : header + 6] == b"PE\0\0\x64\x86"


def libraries(archive: Path, system: str) -> list[str]:
    with zipfile.ZipFile(archive) as entries:
        names = [name for name in entries.namelist() if LIBRARY_NAME.search(name) and not OTHER_TARGET.search(name)]
        return sorted({name for name in names if is_for(entries.open(name).read(1024), system)})


def names_of(entry: str) -> list[str]:
    """libfoo-1a2b3c4d.so.1 is also known as libfoo and foo."""
    file = entry.rsplit("/", 1)[-1]
    stem = file.split(".")[0]
    bare = re.sub(r"(-[0-9a-f]{8,})+$", "", stem)
    neutral = re.sub(r"([-_]?(linux|windows|win|x86[-_]64|amd64|x64|64))+$", "", bare)
    return [file, stem, bare, bare.removeprefix("lib"), neutral.removeprefix("lib")]


def artifact_of(archive: Path) -> str:
    return re.split(r"-\d", archive.name)[0]


def remove_library(package: Package, system: str, inputs: list[Path], folder: Path) -> Fault | None:
    if package.registry == "pypi":
        owners = inputs
    else:
        # Those that the line names come first; in it, a module follows the core that it needs.
        words = [maven.for_system(word, system) for word in package.requirements.split() if word[0] != "-"]
        owners = [jar for word in reversed(words) if (jar := maven.jar_of(word)) in inputs] + inputs
    for owner in owners:
        if entries := libraries(owner, system):
            break
    else:
        return None
    bundled = [entry for entry in entries if not EXTENSION_MODULE.search(entry)]
    entry = package.dice(system, "library").choice(bundled or entries)
    altered = folder / owner.name
    subprocess.run(["zip", "-q", "--no-wild", "--delete", owner, entry, "--out", altered], check=True)
    # A wheel's name is in the path of anything that is said about it, so it proves nothing.
    culprits = names_of(entry) + [artifact_of(owner)] * (package.registry == "maven")
    altered_inputs = [altered if file == owner else file for file in inputs]
    return Fault(f"{entry} removed from {owner.name}", altered_inputs, culprits, entry)


def replace_archive(system: str, inputs: list[Path], right: Path, wrong: Path | None) -> Fault:
    culprits = [artifact_of(right), *(name for entry in libraries(right, system) for name in names_of(entry))]
    if wrong is None:
        return Fault(f"{right.name} dropped", [file for file in inputs if file != right], culprits)
    replaced = list(dict.fromkeys(wrong if file == right else file for file in inputs))
    return Fault(f"{wrong.name} in place of {right.name}", replaced, [*culprits, artifact_of(wrong)])


def seed(package: Package, system: str, inputs: list[Path], wrong: Path | None, folder: Path) -> Fault | None:
    """Falls back on removing a library where the wrong archive could not be fetched."""
    folder.mkdir(parents=True, exist_ok=True)
    if wrong is None and choose_kind(package, system) != "dropped":
        return remove_library(package, system, inputs, folder)
    word = maven.swappable(package) if package.registry == "maven" else None
    return replace_archive(system, inputs, maven.jar_of(maven.for_system(word, system)) if word else inputs[0], wrong)


def gather(files: list[Path], folder: Path) -> list[Path]:
    """Links the files into one folder, so that nothing but the inputs lies beside the inputs."""
    folder.mkdir(parents=True, exist_ok=True)
    links: list[Path] = []
    for file in files:
        link = folder / file.name
        if link in links:
            link = folder / f"{len(links)}-{file.name}"
        if link != file:
            os.link(file, link)
        links.append(link)
    return links
