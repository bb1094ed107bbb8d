"""Popular aars. No Android is at hand, so the findings are held against what readelf shows."""

import re
import subprocess
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from packages import CACHE, HERE
from score import Score, ask

PLATFORMS = {"arm64-v8a": "arm64", "armeabi-v7a": "arm", "x86_64": "x86_64", "x86": "x86"}
# The stable APIs of the NDK's guide.
PUBLIC = re.compile(
    r"lib(c|m|dl|z|log|stdc\+\+|android|jnigraphics|EGL|GLESv1_CM|GLESv[23]|vulkan|OpenSLES|OpenMAXAL|aaudio|amidi"
    r"|mediandk|camera2ndk|nativewindow|sync|neuralnetworks|binder_ndk)\.so"
)
COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"


def read_list() -> list[str]:
    return (HERE / "aars.txt").read_text().split()


def file_of(coordinates: str) -> Path:
    return CACHE / "aars" / ("-".join(coordinates.split(":")[1:]) + ".aar")


def prepare(listed: list[str]) -> None:
    for coordinates in listed:
        if not (file := file_of(coordinates)).exists():
            options = [f"-Dartifact={coordinates}:aar", f"-DoutputDirectory={file.parent}"]
            subprocess.run(["mvn", "--batch-mode", "--quiet", COPY, *options], cwd=CACHE, check=True)


def flaws_by_readelf(folder: Path) -> set[tuple[str, str]]:
    """Each as the code of a finding and its subject."""
    flaws = set()
    for library in folder.glob("*.so"):
        shown = subprocess.run(["readelf", "-W", "-d", "-l", library], capture_output=True, text=True).stdout
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", shown)
        flaws |= {("missing-library", name) for name in needed if not PUBLIC.fullmatch(name) and not (folder / name).exists()}
        alignments = [int(word, 16) for word in re.findall(r"^ +LOAD .* (0x[0-9a-f]+)$", shown, re.MULTILINE)]
        if "TEXTREL" in shown:
            flaws.add(("blocked-by-policy", library.name))
        elif "64" in folder.name and min(alignments) < 0x4000:
            flaws.add(("page-alignment", library.name))
    return flaws


def score_package(loadlens: str, coordinates: str) -> Score:
    score = Score(Counter(packages=1))
    aar = str(file_of(coordinates))
    with tempfile.TemporaryDirectory(dir=CACHE) as unpacked, zipfile.ZipFile(aar) as archive:
        archive.extractall(unpacked, [name for name in archive.namelist() if name.startswith("jni/")])
        for abi, cpu in PLATFORMS.items():
            if not (folder := Path(unpacked, "jni", abi)).is_dir():
                continue
            flaws = flaws_by_readelf(folder)
            answer = ask([loadlens, "check", "--platform", f"android-{cpu}"], [aar], aar)
            codes = ("missing-library", "blocked-by-policy", "page-alignment")
            found = {(each["code"], each["subject"]) for each in answer.findings if each["code"] in codes and each["chain"]}
            wanted = "fails" if any(code == "blocked-by-policy" for code, _ in flaws) else "loads"
            score.counts.update({"checks": 1, "faults": len(flaws), "faults found": len(flaws & found)})
            if answer.verdict != wanted or found != flaws:
                is_false_alarm = answer.verdict != wanted == "loads" or found - flaws
                kind = "false fails" if is_false_alarm else "false loads" if answer.verdict != wanted else "missed fault"
                score.counts[kind] += 1
                said = f"{answer.verdict} {[error['message'] for error in answer.errors]}"
                score.disagreements.append(f"- **{kind}** {coordinates} for {abi}: {said} {found ^ flaws}. `{answer.command}`")
    return score
