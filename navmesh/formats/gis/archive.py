"""ZIP files of GIS data, such as a zipped Shapefile or a KMZ."""

import contextlib
import lzma
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from ...core.errors import NavMeshError
from ..features import Features
from ..files import MAX_FILE_BYTES, read_json, reading
from ..geojson import read_geojson
from ..options import LoadOptions
from .choosing import Layers, chosen_features
from .drivers import DRIVERS
from .ogr import ogr_layers

ARCHIVES = ".zip", ".kmz", ".shz"
MAX_MEMBERS = 10_000
# Downloads come with notes and tables in .xml, .csv and .db files, which are no maps.
_MAPS = {*DRIVERS, ".geojson"} - {".xml", ".csv", ".db"}
_COMPANIONS = {".shx", ".dbf", ".prj", ".cpg", ".mid", ".dat", ".map", ".id", ".ind"}


def read_archive(path: Path, options: LoadOptions) -> Features:
    """The features of the layers named, or of the only layer, among all the files inside."""
    found = []
    with unpacked(path) as files:
        for name, file in files.items():
            with reading(file, name):
                layers = _layers_of(file, options.crs is None)
            for layer, read in layers.items():
                whole = name if len(layers) == 1 else f"{name}/{layer}"
                found.append((layer, whole, partial(_read_member, read, file, name)))
        uses = Counter(layer.casefold() for layer, _, _ in found)
        named: Layers = {
            layer if uses[layer.casefold()] == 1 else whole: read for layer, whole, read in found
        }
        return chosen_features(named, options)


def _layers_of(file: Path, needs_crs: bool) -> Layers:
    if file.suffix.lower() == ".geojson":
        return {file.stem: lambda: read_geojson(read_json(file), needs_crs=needs_crs)}
    return ogr_layers(file, needs_crs=needs_crs)


def _read_member(read: Callable[[], Features], file: Path, name: str) -> Features:
    with reading(file, name):
        return read()


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[dict[str, Path]]:
    """The GIS files of an archive by their names in it, in a folder that lasts for the block."""
    with tempfile.TemporaryDirectory(prefix="navmesh-") as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                files = [Path(archive.extract(member, folder)) for member in _wanted(archive)]
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError) as error:
            raise NavMeshError(f"it cannot be unpacked: {error}") from None
        files = [file.parent if _is_in_geodatabase(file) else file for file in files]
        maps = [file for file in files if file.suffix.lower() in _MAPS]
        if not maps:
            raise NavMeshError("it holds no GIS file; for any other map, unpack it first")
        yield {file.relative_to(folder).as_posix(): file for file in maps}


def _is_in_geodatabase(file: Path | PurePosixPath) -> bool:
    return file.parent.suffix.lower() == ".gdb"


def _wanted(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = []
    for member in archive.infolist():
        member.filename = member.filename.replace("\\", "/")  # as PowerShell writes them
        name = PurePosixPath(member.filename)
        if not member.is_dir() and not name.name.startswith("._"):  # macOS adds those
            if name.suffix.lower() in _MAPS | _COMPANIONS or _is_in_geodatabase(name):
                members.append(member)
    if len(members) > MAX_MEMBERS:
        raise NavMeshError(f"it holds {len(members):,} GIS files; the limit is {MAX_MEMBERS:,}")
    if (size := sum(member.file_size for member in members)) > MAX_FILE_BYTES:
        raise NavMeshError(f"it unpacks to {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
    return members
