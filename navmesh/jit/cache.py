"""Compiled kernels on disk, one file for each kernel and signature.

A file is named after everything that went into it. Numba's own cache watches only a function's
own file, and would run stale code after a change elsewhere. The cache is only ever a short cut:
what cannot be read is compiled again, and what cannot be written is not kept.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core import caching, compiler, serialize

from .compiler import Callee
from .fingerprint import fingerprint

UNUSED_DAYS = 30  # another installed version may share the folder, so only idle files go
_OLD_FOLDER = re.compile(r"(core|mesh|search|index|grid)-[0-9a-f]{16}")
_CHECKSUM = hashlib.sha256().digest_size
_SETTINGS = "BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT"

_exchange: ContextVar[Path | None] = ContextVar("exchange", default=None)
_on_miss: ContextVar[Callable[[str], None] | None] = ContextVar("on_miss", default=None)


def cache_folder() -> Path | None:
    """Where compiled kernels are kept; None for a user with no home."""
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "navmesh-kernels")
    try:
        folder = Path(platformdirs.user_cache_dir("navmesh"), "navmesh-kernels")
    except (OSError, KeyError, RuntimeError):
        return None
    return folder if folder.is_absolute() else None


def writable_folder() -> Path | None:
    """The cache's folder, if a file can be written there."""
    if folder := cache_folder():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (trial := folder / uuid.uuid4().hex).write_bytes(b"trial")
            trial.unlink()
            return folder
    return None


@contextlib.contextmanager
def sharing(exchange: Path | None, on_miss: Callable[[str], None] | None = None) -> Iterator[None]:
    """Let this thread share the work of compiling with other processes.

    `exchange` is a second folder to read and write. `on_miss` gets the name of each file that is
    in neither. It may raise, or wait for the file; if there is still none, the kernel compiles.
    """
    tokens = _exchange.set(exchange), _on_miss.set(on_miss)
    try:
        yield
    finally:
        _exchange.reset(tokens[0])
        _on_miss.reset(tokens[1])


def _folders() -> list[Path]:
    return [folder for folder in (cache_folder(), _exchange.get()) if folder]


def _checksum(name: str, data: bytes) -> bytes:
    return hashlib.sha256(name.encode() + data).digest()


def _read(name: str) -> bytes | None:
    for folder in _folders():
        with contextlib.suppress(OSError):
            data = (folder / name).read_bytes()
            # Damaged machine code would not raise an error but crash.
            if _checksum(name, data[_CHECKSUM:]) == data[:_CHECKSUM]:
                with contextlib.suppress(OSError):
                    os.utime(folder / name)
                return data[_CHECKSUM:]
    return None


def _write(name: str, data: bytes) -> None:
    for folder in _folders():
        draft = folder / uuid.uuid4().hex
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(_checksum(name, data) + data)
                draft.replace(folder / name)
            finally:
                draft.unlink(missing_ok=True)


@functools.cache
def _remove_unused(folder: Path) -> None:
    idle = time.time() - UNUSED_DAYS * 86400
    with contextlib.suppress(OSError):
        for file in folder.iterdir():
            with contextlib.suppress(OSError):
                if file.stat().st_mtime < idle:
                    file.unlink()
        for other in folder.parent.iterdir():
            if _OLD_FOLDER.fullmatch(other.name):
                shutil.rmtree(other, ignore_errors=True)


class KernelCache(caching.NullCache):
    """The files of one kernel."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    def _name(self, signature: Any, codegen: Any) -> str:
        versions = sys.version, numba.__version__, llvmlite.__version__
        settings = [getattr(numba.config, name) for name in _SETTINGS]
        digest = hashlib.sha256(repr((versions, settings, codegen.magic_tuple())).encode())
        digest.update(fingerprint(self._compiled, signature))
        return f"{self._compiled.__name__}-{digest.hexdigest()[:24]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        name = self._name(signature, context.codegen())
        data = _read(name)
        if data is None and (on_miss := _on_miss.get()):
            on_miss(name)
            data = _read(name)
        if data is None:
            return None
        callees: list[Callee]
        callees, parts = pickle.loads(data)
        for callee in callees:
            callee.bind()
        return compiler.CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, result: Any) -> None:
        data = serialize.dumps((result.library.callees, result._reduce()))
        _write(self._name(signature, result.codegen), data)
        if folder := cache_folder():
            _remove_unused(folder)
