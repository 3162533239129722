import io
import json
import os
import pathlib
import pickle
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from shapely import box

import navmesh
from navmesh import NavMesh, NavMeshError
from navmesh.formats.saved import VERSION

FIXTURES = pathlib.Path(__file__).parent / "saved"


def busy_mesh(crs=None, unit=1.0, radius=0.2):
    def at(*numbers):
        return np.add(np.multiply(numbers, unit), (20, 50) * (len(numbers) // 2))

    walls = [box(*at(4 / 3, 3, 6, 8)), [at(8, 0), at(8, 6)]]
    mesh = NavMesh.from_shapes(box(*at(0, 0, 20, 10)), walls, crs=crs, agent_radius=radius)
    mesh.add_obstacle(box(*at(12, 2, 13, 9)))
    mesh.add_area("mud", box(*at(15, 0, 17, 5)))
    mesh.add_link(at(1, 1), at(19, 9), cost=3, two_way=False)
    return mesh.prepare()


@pytest.mark.parametrize("place", [(), (4326, 1e-4, 1), (4326, 0.2, 100), (3857, 1, 0)])
def test_a_loaded_mesh_is_the_same(tmp_path, place):
    mesh = busy_mesh(*place)
    mesh.save(tmp_path / "any.name")
    points = mesh.random_points(30, seed=0)
    copies = [mesh, navmesh.load(tmp_path / "any.name"), pickle.loads(pickle.dumps(mesh))]

    def answers(copy):
        found = [copy.prepared, copy.crs, copy.vertices.tolist(), copy.areas, copy.links]
        for options in ({}, {"method": "funnel"}, {"costs": {"mud": 4}}):
            found += [(p.cost, list(p)) for p in copy.find_paths(points, points[::-1], **options)]
        copy.remove_obstacle(1)
        grid = pickle.loads(pickle.dumps(copy.rasterize(copy.tolerance * 2e8)))
        found += [grid.walkable.tolist(), grid.origin, copy.distances(points, points[0]).tolist()]
        return [*found, copy.add_obstacle([points[0], points[1]]), copy.vertices.tolist()]

    first, *others = map(answers, copies)
    assert others == [first, first]


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_file_of_each_version(version):
    mesh = navmesh.load(FIXTURES / f"version-{version}.navmesh")
    assert mesh.prepared_radii == ((0, 0.25) if version > 1 else (0,))
    assert mesh.areas == {"door": 1}
    assert mesh.find_path((1, 5), (15, 5)).cost == pytest.approx(2 * 13**0.5 + 2 + 1 + 3)
    assert mesh.find_path((1, 5), (9, 5), avoid="door").length == pytest.approx(2 * 18**0.5 + 2)
    mesh.remove_obstacle(1)
    assert mesh.find_path((9, 1), (12, 1)).length == 3


@pytest.mark.parametrize("version", range(3, VERSION + 1))
def test_the_floors_of_each_version(version):
    mesh = navmesh.load(FIXTURES / f"floors-{version}.navmesh")
    assert mesh.prepared_radii == (0, 0.25)
    assert mesh.find_path((1, 1, 0), (9, 1, 3)).length == 9
    assert mesh.find_path((1, 5, 0), (12, 5, 3)).length == 28
    mesh.remove_obstacle(1)
    assert mesh.find_path((1, 1, 0), (12, 1, 3), radius=0.25).length == pytest.approx(12)


@pytest.mark.parametrize("version", range(3, VERSION + 1))
def test_the_globe_of_each_version(version):
    mesh, degree = navmesh.load(FIXTURES / f"globe-{version}.navmesh"), 111_319.5
    assert mesh.find_path((-11, 0), (11, 0)).cost == pytest.approx(2 * degree + 1000, rel=1e-3)
    assert mesh.find_path((170, 0), (-170, 0)).length > 22 * degree
    mesh.remove_obstacle(1)
    assert mesh.find_path((170, 0), (-170, 0)).length == pytest.approx(20 * degree, rel=1e-3)


@pytest.fixture
def saved(tmp_path):
    busy_mesh().save(tmp_path / "a.navmesh")
    return tmp_path / "a.navmesh"


def rewrite(path, name, change, **options):
    """Change one member, with checksums that fit."""
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path.with_stem("changed"), "w", **options) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path.with_stem("changed")


def test_damage_never_changes_the_mesh(saved):
    content, rng, mesh = saved.read_bytes(), random.Random(0), navmesh.load(saved)
    for size in (2, 50, len(content) // 2, len(content) - 1):
        saved.write_bytes(content[:size])
        with pytest.raises(NavMeshError, match="cut short or damaged"):
            navmesh.load(saved)
    for _ in range(300):
        at = -1 - rng.randrange(rng.choice([2000, len(content)]))
        changed = bytearray(content)
        changed[at] ^= 1 << rng.randrange(8)
        saved.write_bytes(changed)
        try:
            other = navmesh.load(saved)
        except NavMeshError:
            continue
        assert other.prepared and (other.vertices == mesh.vertices).all()


def test_a_newer_file(saved):
    newer = rewrite(
        saved, "navmesh.json", lambda old: json.dumps(json.loads(old) | {"version": 99})
    )
    with pytest.raises(NavMeshError, match="version 99.*newer"):
        navmesh.load(newer)


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_false_contents_are_refused(saved):
    def huge(old):
        np.lib.format.write_array_header_1_0(
            file := io.BytesIO(), {"descr": "<i4", "fortran_order": False, "shape": (10**12,)}
        )
        return file.getvalue()

    for change in (
        huge,
        lambda old: as_npy(np.array([print], object)),
        lambda old: as_npy(np.load(io.BytesIO(old)) + 1000),
    ):
        with pytest.raises(NavMeshError, match="damaged"):
            navmesh.load(rewrite(saved, "ground.starts.npy", change))
    bomb = rewrite(
        saved, "landmarks.npy", lambda old: bytes(10**7), compression=zipfile.ZIP_DEFLATED
    )
    with pytest.raises(NavMeshError, match="claims more"):
        navmesh.load(bomb)


def test_false_contents_for_a_radius_are_refused(tmp_path):
    busy_mesh().prepare(radius=0.3).save(saved := tmp_path / "a.navmesh")
    numbers = "radius0.starts", "mesh0.edited.twins", "mesh0.grown.offsets", "mesh0.grown.zones"
    for name in *numbers, "mesh0.edited.zones", "mesh0.index.offsets", "radius0.zones":
        changed = rewrite(saved, f"{name}.npy", lambda old: as_npy(np.load(io.BytesIO(old)) + 999))
        with pytest.raises(NavMeshError, match="damaged"):
            navmesh.load(changed)
    for old, new in (b'"radius": 0.3', b'"radius": 0.4'), (b"[[0.3,", b"[[-0.3,"):
        with pytest.raises(NavMeshError, match="damaged"):
            navmesh.load(rewrite(saved, "navmesh.json", lambda text: text.replace(old, new)))  # noqa: B023


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before, mesh = saved.read_bytes(), NavMesh.from_shapes(box(0, 0, 1, 1))
    with pytest.raises(NavMeshError, match="cannot write"):
        mesh.save(saved.parent / "gone" / "a.navmesh")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(NavMeshError, match="No space"):
        mesh.save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_an_index_without_ways_raises_and_does_not_crash(tmp_path):
    NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)]).prepare().save(tmp_path / "a.navmesh")
    hollow = rewrite(
        tmp_path / "a.navmesh",
        "index.offsets.npy",
        lambda old: as_npy(0 * np.load(io.BytesIO(old))),
    )
    # A new thread's working memory is still empty.
    with ThreadPoolExecutor(1) as pool, pytest.raises(NavMeshError, match="lacks ways"):
        pool.submit(navmesh.load(hollow).find_path, (1, 5), (9, 5)).result()
