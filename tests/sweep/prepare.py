"""Fetches packages and loads them for real, healthy and with a fault. Loadlens has no part in this."""

import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import faults
import hosts
import maven
import pypi
from outcomes import WORKS, Load, is_recorded, write_loads
from packages import CACHE, Package, other_system

# Larger installed folders are not kept, to spare the disk.
KEPT_WHEEL_BYTES = 25_000_000


@dataclass
class Fetched:
    inputs: list[Path]
    # What the fault puts in place of one of the inputs.
    wrong: Path | None


Downloads = dict[tuple[Package, str], Fetched]


def fetch_jars(packages: list[Package]) -> Downloads:
    requests = {}
    for package in packages:
        for system in package.systems:
            wrong = maven.replacement(package, system, faults.choose_kind(package, system))
            alone = f"{wrong} {maven.NO_DEPENDENCIES}" if wrong else ""
            requests[package, system] = (maven.for_system(package.requirements, system), alone)
    paths = maven.resolve({request for pair in requests.values() for request in pair if request})
    return {
        key: Fetched(paths[right], paths[wrong][0] if wrong in paths else None)
        for key, (right, wrong) in requests.items()
        if right in paths
    }


def fetch_wheels(packages: list[Package]) -> Downloads:
    keys = [(package, system) for package in packages for system in package.systems]
    with ThreadPoolExecutor(4) as pool:
        urls = dict(zip(keys, pool.map(lambda key: pypi.resolve(key[0].requirements, key[1]), keys)))
    pypi.download({url for closure in urls.values() for url in closure})
    wheels = {key: [pypi.wheel_of(url) for url in closure] for key, closure in urls.items()}
    wheels = {key: closure for key, closure in wheels.items() if closure and all(map(Path.exists, closure))}
    downloads = {}
    for (package, system), closure in wheels.items():
        swapped = faults.choose_kind(package, system) == "platform"
        foreign = wheels.get((package, other_system(system))) if swapped else None
        downloads[package, system] = Fetched(closure, foreign[0] if foreign else None)
    return downloads


def fetch(packages: list[Package]) -> Downloads:
    with ThreadPoolExecutor(1) as pool:
        jars = pool.submit(fetch_jars, [package for package in packages if package.registry == "maven"])
        return fetch_wheels([package for package in packages if package.registry == "pypi"]) | jars.result()


def break_site(site: Path, system: str, fetched: Fetched, fault: faults.Fault) -> None:
    """Alters the installed folder as installing the faulty wheels would have, but keeps its compiled bytecode."""
    if fetched.wrong:
        pypi.uninstall(fetched.inputs[0], site)
        pypi.install([fetched.wrong], other_system(system), site)
    else:
        (site / re.sub(r"^[^/]+\.data/(data/lib/site-packages|\w+)/", "", fault.removed_entry)).unlink()


def load_on(system: str, package: Package, fetched: Fetched, real: hosts.Hosts) -> list[Load]:
    folder = package.folder / system
    site = folder / "scratch"

    def load(files: list[Path], name: str) -> Load:
        inputs = faults.gather(files, folder / name)
        if package.registry == "maven":
            output = real.java(system, [package.folder / "classes", *inputs])
        else:
            output = real.python(system, package.first_use, site)
        return Load(system, [str(file) for file in inputs], output)

    if package.registry == "pypi":
        pypi.install(fetched.inputs, system, site)
    loads = [healthy := load(fetched.inputs, "healthy")]
    if site.exists() and system == "linux" and fetched.inputs[0].stat().st_size < KEPT_WHEEL_BYTES:
        pypi.install(fetched.inputs, system, folder / "site-packages")
        healthy.installed = str(folder / "site-packages")
    if healthy.outcome == WORKS:
        if fault := faults.seed(package, system, fetched.inputs, fetched.wrong, folder / "faulty"):
            if package.registry == "pypi":
                break_site(site, system, fetched, fault)
            loads.append(faulty := load(fault.inputs, "faulty"))
            faulty.fault, faulty.culprits = fault.description, sorted(set(fault.culprits))
    shutil.rmtree(site, ignore_errors=True)
    return loads


def record(package: Package, downloads: Downloads, real: hosts.Hosts) -> None:
    if absent := [system for system in package.systems if (package, system) not in downloads]:
        raise RuntimeError(f"not fetched for {' and '.join(absent)}")
    shutil.rmtree(package.folder, ignore_errors=True)
    package.folder.mkdir(parents=True)
    if package.registry == "maven":
        (classes := package.folder / "classes").mkdir()
        hosts.compile_first_use(package.first_use, downloads[package, package.systems[0]].inputs, classes)
    loads = [load for system in package.systems for load in load_on(system, package, downloads[package, system], real)]
    write_loads(package, loads)


def prepare(rounds: list[list[Package]]) -> None:
    rounds = [todo for packages in rounds if (todo := [package for package in packages if not is_recorded(package)])]
    if not rounds:
        return
    CACHE.mkdir(parents=True, exist_ok=True)
    pypi.set_up()
    hosts.set_up()
    # Later rounds are fetched while the earlier ones load.
    with ThreadPoolExecutor(1) as pool, hosts.started() as real:
        for packages, downloads in zip(rounds, pool.map(fetch, rounds)):
            for package in packages:
                print(f"Loading {package.name}", file=sys.stderr, flush=True)
                try:
                    record(package, downloads, real)
                except RuntimeError as error:
                    print(f"{package.name}: {error}", file=sys.stderr, flush=True)
            shutil.rmtree(pypi.UNPACKED, ignore_errors=True)
