"""What every reader and writer needs: limits, errors that name the file, and atomic writes."""

import contextlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from ..core.errors import NavMeshError

MAX_FILE_BYTES = 2**32

# What parsers raise, and what code raises that walks a document of the wrong shape.
_MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    SyntaxError,
    EOFError,
    RecursionError,
    NotImplementedError,
)


def as_path(value: Any) -> Path:
    """A file's name as a path."""
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise NavMeshError(f"path must be the name of a file, not {value!r}")
    return Path(os.path.expanduser(value))


def beside(path: Path, name: Any) -> Path:
    """A file that another refers to, perhaps as Windows writes it."""
    return path.parent / as_path(name.replace("\\", "/"))


def sidecar(path: Path, *suffixes: str) -> Path | None:
    """The first file beside another with its name and one of some suffixes, in either case."""
    ends = (end for suffix in suffixes for end in (suffix, suffix.lower(), suffix.upper()))
    return next(filter(Path.is_file, map(path.with_suffix, ends)), None)


@contextlib.contextmanager
def reading(path: Path, name: str | None = None) -> Iterator[None]:
    """Check that a file can be read, and put its path or another name on whatever goes wrong."""
    name = name or str(path)
    try:
        size = path.stat().st_size
        is_geodatabase = path.suffix.lower() == ".gdb" and path.is_dir()
        if not is_geodatabase and (not path.is_file() or not size):
            raise NavMeshError("the file is empty" if path.is_file() else "it is not a file")
        if size > MAX_FILE_BYTES:
            raise NavMeshError(f"it has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
        yield
    except NavMeshError as error:
        raise NavMeshError(f"{name}: {error}") from None
    except OSError as error:
        raise NavMeshError(f"{name}: {error.strerror or error}") from None
    except UnicodeDecodeError as error:
        raise NavMeshError(f"{name}: it is not UTF-8 text (byte {error.start})") from None
    except KeyError as error:
        raise NavMeshError(f"{name}: {error} is missing") from error
    except _MALFORMED as error:
        raise NavMeshError(f"{name}: the file is malformed: {str(error)[:200]}") from error


def read_text(path: Path) -> str:
    """A file's text, without a byte-order mark and with plain line ends."""
    return path.read_text("utf-8-sig")


def read_json(path: Path) -> dict[str, Any]:
    """A file that holds one JSON object."""
    try:
        document = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise NavMeshError(f"it is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise NavMeshError("it must hold one JSON object, such as a GeoJSON FeatureCollection")
    return document


def optional(module: str, purpose: str, extra: str = "gis") -> Any:
    """A library of one of the extras."""
    try:
        return import_module(module)
    except ImportError:
        raise NavMeshError(
            f"{purpose} needs {module}, which is in the extra navmesh[{extra}]: "
            f"pip install {module}"
        ) from None


@contextlib.contextmanager
def replacing(name: Any) -> Iterator[IO[bytes]]:
    """A new file that takes the place of the old one only when it is whole."""
    target = Path(os.path.realpath(as_path(name)))
    draft = target.parent / f".navmesh-{secrets.token_hex(8)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise NavMeshError(f"cannot write {name}: it is not a file")
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise NavMeshError(f"cannot write {name}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
