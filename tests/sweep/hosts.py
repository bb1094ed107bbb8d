"""The real JVMs, Pythons and Nodes, on Linux and under Wine."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packages import CACHE, HERE, PROJECT_CACHE

PREFIX = CACHE / "wine"
PROGRAMS = {
    ("maven", "linux"): Path(shutil.which("java") or "java").resolve(),
    ("maven", "windows"): PROJECT_CACHE / "real/jdk-17.0.15-win/Library/lib/jvm/bin/java.exe",
    # An empty environment, so that neither Python nor Loadlens sees this machine's packages.
    ("pypi", "linux"): CACHE / "python/bin/python",
    ("pypi", "windows"): PROJECT_CACHE / "real/python-3.11-win/python.exe",
    ("npm", "linux"): PROJECT_CACHE / "real/node-22/bin/node",
    ("npm", "windows"): PROJECT_CACHE / "real/node-22-win/node.exe",
}
SUCCESS = "the first use worked"
TIMED_OUT = "the time limit has passed"
TIME_LIMIT = 60

JAVA_SOURCE = """public class FirstUse {
    static final boolean windows = System.getProperty("os.name").startsWith("Windows");

    static void check(boolean available) {
        if (!available) throw new UnsatisfiedLinkError("the package says that its native code is not available");
    }

    public static void main(String[] arguments) {
        try {
            %s;
            System.out.println("%s");
        } catch (Throwable error) {
            error.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }
}
"""
PYTHON_SOURCE = "import os, site, sys; site.addsitedir(sys.argv[1]); %s; print('%s', flush=True); os._exit(0)"


def set_up() -> None:
    if sys.version_info[:2] != (3, 11):
        sys.exit("The rounds are pinned to wheels for Python 3.11.")
    if not PROGRAMS["pypi", "linux"].exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", CACHE / "python"], check=True)
    # Every library built with a recent Rust imports this DLL of Windows 10, which Wine 8 lacks. The tests' own prefix
    # must stay as it is, so the sweep has a copy.
    stand_in = PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    if not stand_in.exists():
        original = subprocess.check_output([HERE.parents[1] / "installer/setup/wine.sh"], text=True).strip()
        shutil.rmtree(PREFIX, ignore_errors=True)
        shutil.copytree(original, PREFIX, symlinks=True, ignore=shutil.ignore_patterns("wineserver"))
    if not stand_in.exists():
        source = HERE / "bcryptprimitives.c"
        subprocess.run(["x86_64-w64-mingw32-gcc", "-shared", "-o", stand_in, source, "-ladvapi32"], check=True)


def compile_first_use(statements: str, jars: list[Path], folder: Path) -> None:
    (source := folder / "FirstUse.java").write_text(JAVA_SOURCE % (statements, SUCCESS))
    options = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-cp", ":".join(map(str, jars))]
    result = subprocess.run(["javac", *options, source], capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"not compiled: {result.stderr}")


def spelled(path: Path, system: str) -> str:
    return f"Z:{path}".replace("/", "\\") if system == "windows" else str(path)


def class_path_option(system: str, class_path: list[Path]) -> list[str]:
    return ["-cp", (";" if system == "windows" else ":").join(spelled(entry, system) for entry in class_path)]


@dataclass
class Hosts:
    """Each load gives what the process printed."""

    offline: list[str]
    environment: dict[str, str]

    def java(self, system: str, class_path: list[Path]) -> str:
        # Loaders reuse what an earlier run has unpacked, which would hide a fault.
        with tempfile.TemporaryDirectory(dir=CACHE) as home:
            folders = [f"-D{name}={spelled(Path(home), system)}" for name in ("user.home", "java.io.tmpdir")]
            quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash"]
            return self.run("maven", system, [*quick, *folders, *class_path_option(system, class_path), "FirstUse"], home)

    def python(self, system: str, statements: str, site: Path) -> str:
        arguments = ["-I", "-c", PYTHON_SOURCE % (statements, SUCCESS), spelled(site, system)]
        with tempfile.TemporaryDirectory(dir=CACHE) as home:
            return self.run("pypi", system, arguments, home)

    def run(self, registry: str, system: str, arguments: list[str], home: str) -> str:
        command = [*self.offline, *["wine"] * (system == "windows"), str(PROGRAMS[registry, system]), *arguments]
        environment = self.environment | {"HOME": home}
        if (registry, system) == ("pypi", "windows"):
            # Wine's C runtime lacks functions that NumPy calls; this Python brings Microsoft's.
            environment["WINEDLLOVERRIDES"] += ";ucrtbase=n,b"
        # Python under Wine cannot print to a file. Wine's services may keep a pipe open, so its end is not awaited.
        with subprocess.Popen(
            command,
            cwd=home,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pipesize=1 << 20,
            start_new_session=True,
        ) as process:
            try:
                ending = f"exit status {process.wait(TIME_LIMIT)}"
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                ending = TIMED_OUT
            assert process.stdout
            os.set_blocking(process.stdout.fileno(), False)
            output = (process.stdout.read() or b"").decode(errors="replace")
        return SUCCESS if SUCCESS in output else f"{output[:20000]}\n{ending}"


@contextlib.contextmanager
def started() -> Iterator[Hosts]:
    """Keeps a display and Wine's server up, whose start would take longer than a load."""
    # Where the user may have a network namespace, no package can fetch its natives or call home.
    offline = ["unshare", "--net"]
    if subprocess.run([*offline, "true"], capture_output=True).returncode != 0:
        offline = []
    environment = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")} | {
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "OPT_OUT_TRACKING": "true",
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all,err+module",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
    }
    quiet = subprocess.DEVNULL
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset"], stdout=subprocess.PIPE, stderr=quiet) as display:
        try:
            assert display.stdout
            environment["DISPLAY"] = f":{int(display.stdout.readline())}"
            for command in (["wineserver", "--persistent"], ["wine", "wineboot"]):
                subprocess.run([*offline, *command], env=environment, stdout=quiet, stderr=quiet)
            yield Hosts(offline, environment)
        finally:
            subprocess.run(["wineserver", "--kill"], env=environment)
            display.terminate()
