"""Compiled kernels on disk, one file for each kernel and signature.

A file is named after every source that went into it. Numba's own cache watches only a function's
own file, and would run stale code after a change elsewhere. The cache is only ever a short cut:
what cannot be read is compiled again, and what cannot be written is not kept.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import pickle
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core import caching, compiler, serialize

from .structs import StructType

UNUSED_DAYS = 30  # another installed version may share the folder, so only idle files go
_IMPORT = re.compile(rb"^from (\.[\w.]*) import", re.M)
_OLD_FOLDER = re.compile(r"(core|mesh|search|index|grid)-[0-9a-f]{16}")
_CHECKSUM = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """Where compiled kernels are kept."""
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("navmesh"), "navmesh-kernels")


@functools.cache
def _source(name: str) -> tuple[bytes, list[str]]:
    """The digest of a module's source, and the modules of its package that it imports."""
    module = sys.modules[name]
    text = Path(module.__file__ or "").read_bytes()
    relative = (found.decode() for found in _IMPORT.findall(text))
    imported = [importlib.util.resolve_name(other, module.__package__) for other in relative]
    return hashlib.sha256(text).digest(), imported


def _sources(modules: set[str]) -> bytes:
    """The digests of some modules and of all that they import."""
    waiting = list(modules)
    while waiting:
        fresh = set(_source(waiting.pop())[1]) - modules
        modules |= fresh
        waiting += fresh
    return b"".join(_source(name)[0] for name in sorted(modules))


def _homes(kinds: Any) -> Iterator[str]:
    """The modules of the structs among some types, whose methods a kernel may call."""
    return (kind.name.rpartition(".")[0] for kind in kinds if isinstance(kind, StructType))


@functools.cache
def _remove_unused(folder: Path) -> None:
    idle = time.time() - UNUSED_DAYS * 86400
    for file in folder.iterdir():
        with contextlib.suppress(OSError):
            if file.stat().st_mtime < idle:
                file.unlink()
    for other in folder.parent.iterdir():
        if _OLD_FOLDER.fullmatch(other.name):
            shutil.rmtree(other, ignore_errors=True)


class KernelCache(caching.NullCache):
    """The files of one kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _file(self, signature: Any, codegen: Any) -> Path:
        module, name = self._function.__module__, self._function.__qualname__
        versions = sys.version, numba.__version__, llvmlite.__version__
        settings = numba.config.BOUNDSCHECK, int(numba.config.OPT), codegen.magic_tuple()
        digest = hashlib.sha256(repr((module, signature, versions, settings)).encode())
        digest.update(_sources({module, *_homes(signature)}))
        return cache_folder() / f"{name.rpartition('.')[2]}-{digest.hexdigest()[:24]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            file = self._file(signature, context.codegen())
            data = file.read_bytes()
        except OSError:
            return None
        # Damaged machine code would not raise an error but crash.
        if hashlib.sha256(data[_CHECKSUM:]).digest() != data[:_CHECKSUM]:
            return None
        with contextlib.suppress(OSError):
            os.utime(file)
        return compiler.CompileResult._rebuild(context, *pickle.loads(data[_CHECKSUM:]))

    def save_overload(self, signature: Any, result: Any) -> None:
        data, draft = serialize.dumps(result._reduce()), cache_folder() / uuid.uuid4().hex
        with contextlib.suppress(OSError):
            draft.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(hashlib.sha256(data).digest() + data)
                draft.replace(self._file(signature, result.codegen))
            finally:
                draft.unlink(missing_ok=True)
            _remove_unused(draft.parent)
