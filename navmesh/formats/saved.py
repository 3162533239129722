"""Our own file: an uncompressed ZIP of one JSON document and NumPy arrays.

Nothing is compressed, so no array is larger than the file, and ZIP's checksums find damage.
"""

import json
import math
import tokenize
import zipfile
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy

from ..api.nav_mesh import NavMesh, from_state
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..scene.migrations import VERSION
from ..scene.serialize import state_of
from ..scene.snapshot import Snapshot
from .files import MAX_FILE_BYTES, as_path, replacing

_FACTS = "navmesh.json"
_NAME_AT = 30  # where a ZIP file has the name of its first member
_DAMAGE = (
    zipfile.BadZipFile,
    tokenize.TokenError,
    OSError,
    EOFError,
    ValueError,
    TypeError,
    LookupError,
    RuntimeError,
    SyntaxError,
)


def save_mesh(snapshot: Snapshot, path: Any) -> None:
    """Write a mesh. A file that is there already stays as it is until the new one is whole."""
    if as_path(path).suffix.lower() in (".geojson", ".gpkg", ".shp", ".wkt"):
        raise NavMeshError(f"cannot save as {path}: name it .navmesh, or export it as GeoJSON")
    facts, arrays = state_of(snapshot)
    with replacing(path) as file:
        with zipfile.ZipFile(file, "w") as archive:
            names = [f"{name}.npy" for name in arrays]
            document = json.dumps({"version": VERSION, "arrays": names, "mesh": facts})
            archive.writestr(zipfile.ZipInfo(_FACTS), document)
            for name, array in zip(names, arrays.values(), strict=True):
                with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                    npy.write_array(member, array, version=(1, 0), allow_pickle=False)
        if file.tell() > MAX_FILE_BYTES:
            raise NavMeshError(f"cannot write {path}: the limit is {MAX_FILE_BYTES:,} bytes")


def is_saved(path: Path) -> bool:
    """Whether a file starts as ours do, whatever its name."""
    with path.open("rb") as file:
        head = file.read(_NAME_AT + len(_FACTS))
    return head.startswith(b"PK") and head[_NAME_AT:] == _FACTS.encode()


def read_saved(path: Path) -> NavMesh:
    """The mesh that `save_mesh` wrote."""
    try:
        with zipfile.ZipFile(path) as archive:
            facts, arrays = _contents(archive, path.stat().st_size)
    except NavMeshError:
        raise
    except _DAMAGE as error:
        raise NavMeshError(f"the saved mesh is cut short or damaged: {error}") from None
    return from_state(facts, arrays)


def _contents(archive: zipfile.ZipFile, size: int) -> tuple[dict[str, Any], dict[str, Array]]:
    members = archive.infolist()
    claimed = sum(max(member.file_size, member.compress_size) for member in members)
    if claimed > size or any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("it claims more than it holds")
    document = json.loads(archive.read(_FACTS))
    if document["version"] not in range(1, VERSION + 1):
        raise NavMeshError(
            f"it has format version {document['version']}, and this navmesh reads up to "
            f"version {VERSION}; open it with a newer navmesh"
        )
    # A damaged directory can hide members, and a mesh is valid without its edits.
    if [member.filename for member in members] != [_FACTS, *document["arrays"]]:
        raise ValueError("its list of arrays is wrong")
    arrays = {}
    for member in members[1:]:
        with archive.open(member) as file:
            arrays[member.filename.removesuffix(".npy")] = _array(file, member.file_size)
    return document["mesh"], arrays


def _array(file: IO[bytes], size: int) -> Array:
    npy.read_magic(file)
    shape, _, dtype = npy.read_array_header_1_0(file)
    if not dtype.itemsize or math.prod(shape) * dtype.itemsize != size - file.tell():
        raise ValueError("an array claims another size than it has")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
