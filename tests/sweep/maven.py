"""Resolves the class paths of many packages in one start of Maven."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from packages import CACHE, SYSTEMS, Package, other_system

REPOSITORY = CACHE / "maven"
GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
NO_DEPENDENCIES = "-*:*"


def for_system(word: str, system: str) -> str:
    return re.sub(r"\{(.*?)\|(.*?)\}", lambda match: match[1 + SYSTEMS.index(system)], word)


def swappable(package: Package) -> str | None:
    """The requirement that faults replace: the last natives jar, or else the last that differs between systems."""
    words = [word for word in package.requirements.split() if word[0] != "-"]
    candidates = [word for word in words if word[0] == "+"] or [word for word in words if "{" in word]
    return candidates[-1] if candidates else None


def replacement(package: Package, system: str, fault: str) -> str | None:
    """The coordinates of the wrong jar that this fault brings, if it brings one."""
    word = swappable(package)
    if word and fault == "platform":
        return for_system(word, other_system(system))
    if word and fault == "release":
        parts = for_system(word, system).split(":")
        return ":".join([*parts[:2], package.other_release, *parts[3:]])
    return None


def jar_of(coordinates: str) -> Path:
    group, artifact, version, *classifier = coordinates.lstrip("+").split(":")
    name = "-".join([artifact, version, *classifier]) + ".jar"
    return REPOSITORY.joinpath(*group.split("."), artifact, version, name)


def elements(names: str, coordinates: str) -> str:
    values = coordinates.lstrip("+-").split(":")
    return "".join(f"<{name}>{value}</{name}>" for name, value in zip(names.split(), values))


def write_pom(folder: Path, body: str) -> None:
    folder.mkdir(exist_ok=True)
    identity = elements("groupId artifactId version packaging", f"sweep:{folder.name}:1:pom")
    (folder / "pom.xml").write_text(f"<project><modelVersion>4.0.0</modelVersion>{identity}{body}</project>")


def dependencies(words: list[str]) -> str:
    excluded = "".join(f"<exclusion>{elements('groupId artifactId', w)}</exclusion>" for w in words if w[0] == "-")
    declared = [elements("groupId artifactId version classifier", word) for word in words if word[0] != "-"]
    body = "".join(f"<dependency>{one}<exclusions>{excluded}</exclusions></dependency>" for one in declared)
    return f"<dependencies>{body}</dependencies>"


def resolve(requests: set[str]) -> dict[str, list[Path]]:
    """The runtime class path for each string of requirements; those that cannot be fetched are left out."""
    if not requests:
        return {}
    modules = {f"m{index}": request for index, request in enumerate(sorted(requests))}
    with tempfile.TemporaryDirectory(prefix="sweep") as scratch:
        root = Path(scratch)
        write_pom(root, "<modules>" + "".join(f"<module>{name}</module>" for name in modules) + "</modules>")
        for name, request in modules.items():
            write_pom(root / name, dependencies(request.split()))
        options = [f"-Dmaven.repo.local={REPOSITORY}", "-DincludeScope=runtime", "-Dmdep.outputFile=class-path"]
        with (CACHE / "maven.log").open("a") as log:
            subprocess.run(
                ["mvn", "--batch-mode", "--quiet", "--fail-never", "--threads=6", *options, GOAL],
                cwd=root,
                stdout=log,
                stderr=log,
                env=os.environ | {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"},
            )
        return {
            request: [Path(jar) for jar in file.read_text().split(":") if jar.endswith(".jar")]
            for name, request in modules.items()
            if (file := root / name / "class-path").exists()
        }
