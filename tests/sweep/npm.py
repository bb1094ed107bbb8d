"""Popular npm packages, installed for each system and required by a real Node on each."""

import json
import os
import subprocess
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import hosts
from outcomes import FAILS, WORKS, Load
from packages import CACHE, HERE, SYSTEMS, other_system
from score import Score, ask

NPM_SYSTEM = {"linux": "linux", "windows": "win32"}
STREAMS = HERE.parent / "runtimes/fixtures/plain_streams.cjs"
SCRIPT = """import(%s).then(loaded => { const it = loaded.default ?? loaded; %s; console.log(%s); process.reallyExit(0); })
    .catch(error => { console.log(error); process.reallyExit(1); })"""


def read_list() -> dict[str, str]:
    """What to do after the import, by the pinned name."""
    return {row[0]: row[1].strip("-") for row in (line.split("\t") for line in (HERE / "npm.tsv").read_text().splitlines())}


def name_of(pinned: str) -> str:
    return pinned.rsplit("@", 1)[0]


def folder_of(pinned: str) -> Path:
    return CACHE / "npm" / pinned.replace("/", "+")


def install(pinned: str, project: Path, system: str, *options: str) -> Path:
    """Without the packages' scripts, which would download or compile."""
    if (project / "package-lock.json").exists():
        return project
    project.mkdir(parents=True, exist_ok=True)
    (project / "package.json").write_text("{}")
    target = [f"--os={NPM_SYSTEM[system]}", "--cpu=x64", *["--libc=glibc"] * (system == "linux")]
    command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *target, *options, pinned]
    subprocess.run(command, cwd=project, capture_output=True, check=True)
    return project


def really_load(real: hosts.Hosts, pinned: str, first_use: str) -> list[Load]:
    def run(system: str, project: Path) -> str:
        script = project / "first-use.cjs"
        script.write_text(SCRIPT % (json.dumps(name_of(pinned)), first_use, json.dumps(hosts.SUCCESS)))
        with tempfile.TemporaryDirectory(dir=CACHE) as home:
            return real.run("npm", system, ["-r", hosts.spelled(STREAMS, system), hosts.spelled(script, system)], home)

    folder = folder_of(pinned)
    projects = {system: install(pinned, folder / system, system) for system in SYSTEMS}
    loads = [Load(system, [str(projects[system])], run(system, projects[system])) for system in SYSTEMS]
    faults = [(system, "another system's node_modules", projects[other_system(system)]) for system in SYSTEMS]
    faults.append(("linux", "no optional dependencies", install(pinned, folder / "bare", "linux", "--omit=optional")))
    working = {load.system for load in loads if load.outcome == WORKS}
    for system, fault, project in faults:
        if system in working:
            culprits = [name.lstrip("@").split("/")[0] for name in os.listdir(project / "node_modules")]
            loads.append(Load(system, [str(project)], run(system, project), fault, culprits))
    return loads


def prepare(listed: dict[str, str]) -> None:
    wanted = {pinned: use for pinned, use in listed.items() if not (folder_of(pinned) / "loads.json").exists()}
    if wanted:
        hosts.set_up()
        with hosts.started() as real:
            for pinned, first_use in wanted.items():
                loads = really_load(real, pinned, first_use)
                (folder_of(pinned) / "loads.json").write_text(json.dumps([asdict(load) for load in loads], indent=1))


def score_package(loadlens: str, pinned: str, also_try: bool) -> Score:
    score = Score(Counter(packages=1))
    for load in (Load(**fields) for fields in json.loads((folder_of(pinned) / "loads.json").read_text())):
        label = f"{pinned} on {load.system}" + (f", with {load.fault}" if load.fault else "")
        if load.outcome not in (WORKS, FAILS):
            score.counts[load.outcome] += 1
            score.set_apart.append(f"- **{load.outcome}** {label}: {load.message}")
            continue
        options = ["--host", str(hosts.PROGRAMS["npm", load.system])]
        options += ["--root", str(hosts.PREFIX / "drive_c")] if load.system == "windows" else []
        answer = ask([loadlens, "check", *options], load.inputs, load.inputs[0])
        (score.judge_faulty if load.fault else score.judge_healthy)(label, load, answer)
        if not load.fault and load.outcome == WORKS and any(each["severity"] == "warning" for each in answer.findings):
            score.set_apart.append(f"- **warning** {label}: {answer.findings[0]['message']}")
        if also_try and load.system == "linux" and not load.fault:
            tried = ask([loadlens, "try", *options], load.inputs, load.inputs[0])
            if "nothing to try" not in tried.verdict:
                score.judge_try(label, load, tried)
    return score
