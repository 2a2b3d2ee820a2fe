"""A named tuple of arrays as one file: a JSON header, aligned arrays and a checksum. Reading it runs no code."""

import json
import mmap
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, TypeVar, get_type_hints

import numpy as np
import xxhash

from planner.feeds.checksums import remembered

Stored = TypeVar("Stored")
_ALIGNMENT = 64
_CHECKSUM = 16  # bytes, at the end


class Damaged(Exception):
    """The file is not as it was written. Kernels check no index, so none of it may be used."""


def write(stored: Any, file: IO[bytes], base: Any = None) -> None:
    """Arrays and values that `stored` shares with `base` are left out, so reading the file needs the same base."""
    shared = dict(leaves(base)) if base else {}
    header: dict[str, Any] = {}
    arrays: list[Any] = []
    written: dict[int, Any] = {}  # an array that has several names is written once
    size = 0
    for name, value in leaves(stored):
        if value is shared.get(name):
            continue
        if id(value) in written:
            header[name] = written[id(value)]
        elif isinstance(value, np.ndarray):
            header[name] = written[id(value)] = {"dtype": _describe(value.dtype), "shape": value.shape, "offset": size}
            arrays.append(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            size += value.nbytes + -value.nbytes % _ALIGNMENT
        else:
            header[name] = value
    checksum = xxhash.xxh3_128()
    for part in (json.dumps(header).encode() + b"\n", *arrays):
        for piece in (part, bytes(-len(part) % _ALIGNMENT)):
            file.write(piece)
            checksum.update(piece)
    file.write(checksum.digest())


def open_mapped(kind: type[Stored], path: Path, base: Stored | None = None, remembers: bool = False) -> Stored:
    """`remembers` is for a file that is opened again and again: its checksum is computed only when it may be new."""
    with path.open("rb") as file:
        if path.stat().st_size <= _CHECKSUM:
            raise Damaged
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    checksum = remembered([path], partial(_checksum, data)) if remembers else _checksum(data)
    return _restored(kind, data, checksum, base)


def read(kind: type[Stored], data: bytes, base: Stored | None = None) -> Stored:
    return _restored(kind, data, _checksum(data), base)


def _checksum(data: bytes | mmap.mmap) -> str:
    return xxhash.xxh3_128_hexdigest(memoryview(data)[:-_CHECKSUM])


def _restored(kind: type[Stored], data: bytes | mmap.mmap, checksum: str, base: Stored | None) -> Stored:
    if checksum != data[-_CHECKSUM:].hex():
        raise Damaged
    end = data.find(b"\n") + 1
    header, start = json.loads(data[:end]), end + -end % _ALIGNMENT
    shared = dict(leaves(base)) if base else {}
    arrays: dict[str, np.ndarray] = {}

    def restore(kind: Any, name: str) -> Any:
        if name in shared and name not in header:
            return shared[name]
        if kind is np.ndarray:
            entry = header[name]
            array = np.ndarray(entry["shape"], np.dtype(entry["dtype"]), data, start + entry["offset"])
            return arrays.setdefault(str(entry), array)
        if name in header:
            return header[name]
        return kind(**{field: restore(hint, f"{name}.{field}") for field, hint in _field_types(kind).items()})

    return restore(kind, "")


@cache
def _field_types(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each array or plain value in nested named tuples, with its dotted path."""
    fields = getattr(type(value), "__annotations__", {})
    if not fields:
        yield name, value
    for field in fields:
        yield from leaves(getattr(value, field), f"{name}.{field}")


def _describe(dtype: np.dtype) -> Any:
    if not dtype.names:
        return dtype.str
    return {
        "names": dtype.names,
        "formats": [dtype[name].str for name in dtype.names],
        "aligned": dtype.isalignedstruct,
    }
