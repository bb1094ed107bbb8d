"""Resolves, downloads and installs wheels.

uv resolves, since pip evaluates markers for the system that it runs on. It also installs, with hard links, so that a
hundred copies of NumPy cost as much as one.
"""

import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

from packages import CACHE

TOOLS = CACHE / "tools"
WHEELS = CACHE / "wheels"
UNPACKED = CACHE / "unpacked"
# Pins the dependencies, which the rounds do not list.
RESOLVED_AS_OF = "2026-12-01"
NEWEST_GLIBC = 36
UV_PLATFORMS = {"linux": f"x86_64-manylinux_2_{NEWEST_GLIBC}", "windows": "x86_64-pc-windows-msvc"}
LINUX_TAGS = [f"manylinux_2_{minor}_x86_64" for minor in range(NEWEST_GLIBC, 4, -1)]
PIP_PLATFORMS = [*LINUX_TAGS, "manylinux2014_x86_64", "win_amd64"]
PIP = [sys.executable, "-m", "pip", "--quiet", "--no-cache-dir"]
UV_PIP = [str(TOOLS / "bin/uv"), "--quiet", "--no-config", "pip"]


def set_up() -> None:
    if not (TOOLS / "bin/uv").exists():
        subprocess.run([*PIP, "install", f"--target={TOOLS}", "uv==0.14.0"], check=True)


def uv(system: str, *arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    target = ["--python", sys.executable, "--python-version=3.11", f"--python-platform={UV_PLATFORMS[system]}"]
    return subprocess.run([*UV_PIP, *arguments, *target], input=text, capture_output=True, text=True)


def preference(url: str) -> tuple[bool, bool]:
    """Like an installer, takes compiled code over pure Python, and this Python's own ABI over the stable one."""
    return not url.endswith("-any.whl"), "-cp311-cp311-" in url


def resolve(requirements: str, system: str) -> list[str]:
    """The addresses of the wheels, the first requirement's first; none if it cannot be resolved."""
    options = ["--only-binary=:all:", "--format=pylock.toml", f"--exclude-newer={RESOLVED_AS_OF}"]
    result = uv(system, "compile", "-", f"--cache-dir={CACHE / 'metadata'}", *options, text="\n".join(requirements.split()))
    if result.returncode != 0:
        return []
    projects = sorted(tomllib.loads(result.stdout)["packages"], key=lambda p: p["name"] != requirements.split("==")[0])
    return [max((wheel["url"] for wheel in project["wheels"]), key=preference) for project in projects]


def wheel_of(url: str) -> Path:
    return WHEELS / unquote(url.rsplit("/", 1)[1])


def download_batch(urls: list[str]) -> None:
    options = ["--no-deps", "--python-version=3.11", *(f"--platform={tag}" for tag in PIP_PLATFORMS)]
    result = subprocess.run([*PIP, "download", f"--dest={WHEELS}", *options, *urls], capture_output=True)
    # pip keeps nothing of a batch in which one wheel fails.
    if result.returncode != 0 and len(urls) > 1:
        download_batch(urls[::2])
        download_batch(urls[1::2])


def download(urls: set[str]) -> None:
    # pip takes one wheel of a project at a time.
    batches: list[dict[str, str]] = []
    for url in sorted(url for url in urls if not wheel_of(url).exists()):
        project = wheel_of(url).name.split("-")[0].lower()
        for batch in batches:
            if project not in batch and len(batch) < 20:
                batch[project] = url
                break
        else:
            batches.append({project: url})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(download_batch, (list(batch.values()) for batch in batches)))


def install(wheels: list[Path], system: str, target: Path) -> None:
    options = ["--offline", "--no-deps", "--link-mode=hardlink", f"--cache-dir={UNPACKED}"]
    result = uv(system, "install", *options, f"--target={target}", *wheels)
    if result.returncode != 0:
        raise RuntimeError(f"not installed: {result.stderr}")
    # Data for this folder of the prefix would join the packages in a real installation on Windows.
    if system == "windows" and (data := target / "lib/site-packages").exists():
        shutil.copytree(data, target, dirs_exist_ok=True)
        shutil.rmtree(data)


def uninstall(wheel: Path, target: Path) -> None:
    project = wheel.name.split("-")[0]
    options = ["--no-cache", f"--python={sys.executable}", f"--target={target}"]
    subprocess.run([*UV_PIP, "uninstall", *options, project], check=True)
