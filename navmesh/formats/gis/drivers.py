"""Handing a file to GDAL so that it reads that file, and never a network.

GDAL picks a driver by content, whatever the file's name, and some drivers follow addresses.
"""

import codecs
import contextlib
import json
import re
import sqlite3
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import shapely

from ...core.errors import NavMeshError
from ..files import optional


class Driver(NamedTuple):
    """What it takes to open one kind of file."""

    signature: bytes = b""  # a pattern that the file starts with
    prefix: str = ""  # before a file's name, it picks the driver
    settings: dict[str, str] = {}  # GDAL's configuration while it reads
    options: dict[str, str] = {}  # its open options
    alone: bool = False  # whether GDAL must not see the files beside it
    has_empty_layers: bool = False


_SQLITE = b"SQLite format 3\0"
_XML = rb"(\xef\xbb\xbf)?\s*<"
# A GML file names its schema, and a schema beside it names others. GDAL can do without any.
_GML = Driver(
    _XML,
    settings={
        "GML_DOWNLOAD_SCHEMA": "NO",
        "GML_DOWNLOAD_WFS_SCHEMA": "NO",
        "GML_REGISTRY": "/vsimem/none",
        "GML_SKIP_RESOLVE_ELEMS": "ALL",
    },
    alone=True,
)
_KML = {"LIBKML_EXTERNAL_STYLE": "NO", "LIBKML_READ_GROUND_OVERLAY": "NO"}
DRIVERS = {
    ".shp": Driver(rb"\0\0\x27\x0a.{24}"),
    ".gpkg": Driver(_SQLITE),
    ".fgb": Driver(b"fgb"),
    ".gdb": Driver(),
    ".kml": Driver(_XML, settings=_KML, has_empty_layers=True),
    ".gml": _GML,
    ".xml": _GML,
    ".gpx": Driver(_XML, has_empty_layers=True),
    ".csv": Driver(rb"[^\0]*\Z", "CSV:", options={"GEOM_POSSIBLE_NAMES": "geometry,geom,the_geom"}),
    # GDAL's quicker index needs nodes in order, which an editor or a query does not keep.
    **dict.fromkeys((".osm", ".pbf"), Driver(settings={"OSM_USE_CUSTOM_INDEXING": "NO"})),
    **dict.fromkeys((".sqlite", ".db", ".mbtiles"), Driver(_SQLITE)),
    **dict.fromkeys(".tab .mif .dgn .mvt .pmtiles .gmt .jml .e00 .000".split(), Driver()),
}
_JSON = ".geojson", ".json", ".topojson", ".esrijson"

# By these words in a file's head, the drivers that follow addresses claim it.
_POINTER = re.compile(
    rb"<OGRVRTDataSource|<OGRWFSDataSource|WFS_Capabilities|gdal_streamed_alg", re.I
)
_SQL_POINTER = re.compile(rb"VirtualOGR|ogr_geocode|ogr_datasource_load", re.I)
_HEAD = 2**16
_SETTINGS_LOCK = threading.RLock()  # GDAL's configuration is the whole process's


def json_driver(content: dict[str, Any]) -> str | None:
    """GDAL's name for a JSON format other than GeoJSON."""
    if content.get("type") == "Topology":
        return "TopoJSON"
    if "coordRefSys" in content or "json-fg" in str(content.get("conformsTo")):
        return "JSONFG"
    is_esri = "type" not in content and {"geometryType", "spatialReference"} & content.keys()
    return "ESRIJSON" if is_esri else None


class Source(NamedTuple):
    """A file that is safe to read."""

    pyogrio: Any
    name: str | bytes  # what pyogrio opens
    driver: Driver

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Put the driver's settings in force, and turn GDAL's errors into ours."""
        pyogrio, settings = self.pyogrio, self.driver.settings
        errors = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError
        with _SETTINGS_LOCK, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of heights, measures and rings that we handle
            before = {name: pyogrio.get_gdal_config_option(name) for name in settings}
            pyogrio.set_gdal_config_options(settings)
            try:
                yield
            except (*errors, shapely.errors.ShapelyError) as error:
                raise NavMeshError(f"GDAL cannot read it: {error}") from None
            except UnboundLocalError as error:  # what pyogrio makes of a CRS that it cannot decode
                if not isinstance(error.__context__, UnicodeDecodeError):
                    raise
                raise NavMeshError(
                    "its CRS is not UTF-8 text; save it, or its .prj, as UTF-8"
                ) from None
            finally:
                pyogrio.set_gdal_config_options(before)


def source_of(path: Path) -> Source:
    """Check a file, and name it for GDAL."""
    path, suffix = path.absolute(), path.suffix.lower()
    if suffix in _JSON:
        content = json.loads(text := path.read_bytes(), object_hook=_without_link)
        skip = "/vsisubfile/3," * text.startswith(codecs.BOM_UTF8)  # GDAL would refuse the mark
        driver = Driver(prefix=f"{json_driver(content) or 'GeoJSON'}:{skip}")
    else:
        driver = DRIVERS.get(suffix, Driver())
    if not path.is_dir():
        _check_head(path, driver)
    pyogrio = optional("pyogrio", f"reading a {suffix} file")
    name = path.read_bytes() if driver.alone else _name(pyogrio, path, driver)
    return Source(pyogrio, name, driver)


def _name(pyogrio: Any, path: Path, driver: Driver) -> str:
    """A name by which GDAL opens this very file. pyogrio parses `!`, `;` and `?` as in a URL."""
    name = driver.prefix + str(path)
    if pyogrio.util.vsi_path(name) == name:
        return name
    # It leaves these two forms alone. A subfile would miss the edits in a GeoPackage's journal.
    if path.suffix.lower() == ".gpkg":
        return 'GPKG:"{}"'.format(name.replace("\\", "\\\\").replace('"', '\\"'))
    return f"/vsisubfile/0,{name}"


def _check_head(path: Path, driver: Driver) -> None:
    with path.open("rb") as file:
        head = file.read(_HEAD)
    if not re.match(driver.signature, head, re.S):
        raise NavMeshError(f"it is not a {path.suffix.lower()} file")
    if _POINTER.search(head.partition(b"\0")[0]) or (
        head.startswith(_SQLITE) and _SQL_POINTER.search(_schema(path))
    ):
        raise NavMeshError("it points to other data, which is not followed; open that data's file")
    if not driver.prefix and re.match(rb"(\xef\xbb\xbf)?[\s\x1e]*(\{|jsonp\(|loadGeoJSON\()", head):
        raise NavMeshError("it holds JSON, so name it .json")


def _schema(path: Path) -> bytes:
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as base:
            base.text_factory = bytes
            return b" ".join(sql or b"" for (sql,) in base.execute("SELECT sql FROM sqlite_master"))
    except sqlite3.Error as error:
        raise NavMeshError(f"SQLite cannot read it: {error}") from None


def _without_link(member: dict[str, Any]) -> dict[str, Any]:
    for key, crs in member.items():
        if key.lower() == "crs" and isinstance(crs, dict):
            if any(str(value).lower() in ("link", "url") for value in crs.values()):
                raise NavMeshError("its crs member is a link, which is not followed; remove it")
    return member
