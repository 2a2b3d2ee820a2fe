"""A digest of the code that builds something, so that a cache is never stale and seldom rebuilt."""

import re
from functools import cache
from pathlib import Path

import xxhash

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^\s*from (planner[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_version(*modules: str) -> str:
    """Changes with these modules, with any of ours that they import, and with the data file of each one's name."""
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in source_files(*modules)))


def source_files(*modules: str) -> list[Path]:
    found: set[Path] = set()
    waiting = list(modules)
    while waiting:
        stem = _ROOT.joinpath(*waiting.pop().split("."))
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        if path in found or not path.exists():  # the name was a function's or a class's
            continue
        found.add(path)
        if (data := path.with_suffix(".toml")).exists():
            found.add(data)
        for module, names in _IMPORT.findall(path.read_bytes()):
            waiting.append(module.decode())
            if _ROOT.joinpath(*module.decode().split(".")).is_dir():  # a folder, whose modules may be imported by name
                waiting += [f"{module.decode()}.{name}" for name in re.findall(r"\w+", names.decode())]
    return sorted(found)
