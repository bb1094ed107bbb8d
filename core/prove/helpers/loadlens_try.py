"""Takes the steps of a try in a real Python. records.h has the protocol."""

import importlib
import importlib.machinery
import os
import site
import sys
from typing import List, Optional, Tuple

MODULE_NOT_FOUND = 126
# The kind, the error number and the text.
Result = Tuple[str, int, str]


def load(path: str, flags: int) -> Result:
    """Makes the call that an import makes."""
    # Not at the top: its own libraries must not be in the process ahead of a package's.
    import ctypes

    if sys.platform == "win32":
        # ctypes.CDLL would replace the system's error with words of its own.
        call = ctypes.WinDLL("kernel32", use_last_error=True).LoadLibraryExW
        call.argtypes = [ctypes.c_wchar_p, ctypes.c_void_p, ctypes.c_uint32]
        call.restype = ctypes.c_void_p
        if not call(path, None, flags):
            number = ctypes.get_last_error()
            return "failed", number, ctypes.FormatError(number)
    else:
        try:
            ctypes.CDLL(path, flags)
        except OSError as error:
            return "failed", 0, str(error)
    return "loaded", 0, ""


def add_site(folder: str) -> None:
    """After the standard library, and ahead of the host's own packages."""
    first = next((i for i, entry in enumerate(sys.path) if entry.endswith("-packages")), len(sys.path))
    own = sys.path[first:]
    del sys.path[first:]
    site.addsitedir(folder)
    sys.path.extend(entry for entry in own if entry not in sys.path)


def is_from_loader(error: BaseException) -> bool:
    if isinstance(error, ImportError):
        is_extension = (error.path or "").endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))
        return is_extension and not str(error).startswith("cannot import name")
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    raiser = trace.tb_frame.f_globals.get("__name__", "") if trace else ""
    return isinstance(error, OSError) and (raiser in ("ctypes", "cffi.api") or "cannot load library" in str(error))


def is_part_of_a_package(module: str) -> bool:
    """A namespace package does not count: another distribution may fill it."""
    parents = module.split(".")[:-1]
    return bool(parents) and any(os.path.isfile(os.path.join(folder, *parents, "__init__.py")) for folder in sys.path)


def import_module(name: str) -> Result:
    chain: List[BaseException] = []
    try:
        importlib.import_module(name)
        return "loaded", 0, ""
    except BaseException as raised:
        link: Optional[BaseException] = raised
        while link is not None and link not in chain:
            chain.append(link)
            link = link.__cause__ or link.__context__

    def result(kind: str, error: BaseException) -> Result:
        return kind, getattr(error, "winerror", None) or 0, "{}: {}".format(type(error).__name__, error)

    for error in reversed(chain):
        if is_from_loader(error):
            return result("failed", error)
    missing = [error for error in chain if isinstance(error, ModuleNotFoundError) and error.name]
    if missing and not is_part_of_a_package(missing[0].name or ""):
        return result("lacks", missing[0])
    # Of several modules that stand in for each other, the first that was tried tells most.
    return result("threw", missing[-1] if missing else chain[0])


def main(folder: str) -> None:
    with open(os.path.join(folder, "steps"), "rb") as steps:
        fields = steps.read().decode("utf-8", "surrogateescape").split("\0")

    def tell(kind: str, number: int, text: str) -> None:
        record = "\0".join([kind, "0", str(number), text.replace("\0", " "), ""])
        # Opened anew each time, since start-up code may close every descriptor.
        with open(os.path.join(folder, "results"), "ab") as results:
            results.write(record.encode("utf-8", "surrogateescape"))

    tell("ready", 0, "")
    # Some packages read the command line as they are imported.
    del sys.argv[1:]
    for kind, flags, text in zip(fields[0::4], fields[2::4], fields[3::4]):
        if kind == "site":
            add_site(text)
        elif kind == "import":
            tell(*import_module(text))
        elif kind != "folder":
            result = load(text, int(flags))
            tell(*(load(text, 0) if kind == "retry" and result[1] == MODULE_NOT_FOUND else result))
        elif sys.platform == "win32":
            import ctypes

            ctypes.WinDLL("kernel32").AddDllDirectory(text)
    # A library's threads and exit handlers must not turn a good load into a hang.
    os._exit(0)


# A package that starts workers has them import this file again.
if __name__ == "__main__":
    main(sys.argv[1])
