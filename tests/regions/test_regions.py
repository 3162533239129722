"""Fields, isochrones and service areas against searches between points."""

import numpy as np
import pytest
import shapely
from brute import moved, world
from oracle import ROOM, Oracle, area_of, random_shape, seeds
from shapely import LineString, box

from navmesh import NavMesh, NavMeshError, OutsideMeshError


def centres_of(field):
    y, x = np.indices(field.values.shape).reshape(2, -1)
    return np.array(field.origin) + (np.column_stack([x, y]) + 0.5) * field.cell_size


def scene(seed, **kinds):
    """A mesh, and sources of which many lie on walls and vertices."""
    shift = 3e6 * (seed % 5 == 4)
    rng, mesh, obstacles = world(seed, shift=shift, **kinds)
    sources = Oracle([moved(o, -shift) for o in obstacles]).random_ends(rng, 1 + seed % 4) + shift
    if seed % 3 == 2:
        return (
            rng,
            mesh,
            [*sources, moved(random_shape(rng), shift), moved(random_shape(rng), shift)],
        )
    return rng, mesh, sources


def slow_costs(mesh, sources, points, **options):
    """From each source (row) to each point, without a flood if the source is a point."""
    rows = [
        mesh.distance_matrix(source, points, outside="skip", **options)[0]
        if isinstance(source, shapely.Geometry)
        else mesh.distances(source, points, outside="skip", max_expansions=10**9, **options)
        for source in sources
    ]
    return np.where(np.isnan(rows), np.inf, rows)


@pytest.mark.parametrize("seed", seeds(40))
def test_a_field_is_exact(seed):
    _, mesh, sources = scene(seed, links=seed % 2)
    field = mesh.distance_field(sources, (1, 0.4, 2)[seed % 3], outside="skip")
    points, values = centres_of(field), field.values.ravel()
    costs = slow_costs(mesh, sources, points)
    expected = np.where(mesh.locate(points) >= 0, costs.min(axis=0), np.nan)
    np.testing.assert_allclose(values, expected, atol=1e-6)
    reached = np.flatnonzero(np.isfinite(values))
    np.testing.assert_allclose(
        costs[field.nearest.ravel()[reached], reached], values[reached], atol=1e-6
    )
    assert (np.delete(field.nearest.ravel(), reached) == -1).all()
    short = mesh.distance_field(sources, field.cell_size, max_distance=3.3, outside="skip")
    np.testing.assert_allclose(
        short.values.ravel(), np.where(values > 3.3, np.inf, values), atol=1e-6
    )


@pytest.mark.parametrize("seed", seeds(10))
def test_directions_lead_downhill(seed):
    _, mesh, sources = scene(seed, links=seed % 2)
    field = mesh.distance_field(sources, 0.37, inward=True, outside="skip")
    going = (np.isfinite(field.values) & (field.values > 1e-3)).ravel()
    ahead = centres_of(field)[going] + 1e-3 * field.directions.reshape(-1, 2)[going]
    costs = mesh.find_nearest(ahead, sources, outside="skip").costs
    np.testing.assert_allclose(costs, field.values.ravel()[going] - 1e-3, atol=1e-6)
    assert not field.directions[~np.isfinite(field.values)].any()


@pytest.mark.parametrize("seed", seeds(40))
def test_an_isochrone_holds_what_is_in_reach(seed):
    rng, mesh, sources = scene(seed, links=seed % 2)
    radius = 0.3 * (seed % 7 == 6)
    options = {"radius": radius, "snap": 2 * radius}
    points = mesh.random_points(1500, seed=rng, radius=radius)
    costs = slow_costs(mesh, sources, points, **options).min(axis=0)
    limits = [0.5, 3, 5, 100]
    shapes = mesh.isochrone(sources, limits, outside="skip", **options)
    for limit, shape in zip(limits, shapes, strict=True):
        assert shape.is_valid and shape.geom_type.endswith("Polygon")
        inside = shapely.intersects_xy(shape, points)
        assert inside[costs < 0.995 * limit].all() and not inside[costs > 1.005 * limit].any()
        assert shape.area <= area_of(mesh) + 1e-6


@pytest.mark.parametrize("seed", seeds(40))
def test_service_areas_tile_what_is_in_reach(seed):
    rng, mesh, sources = scene(seed, links=seed % 2)
    limit = (np.inf, 4)[seed % 4 == 1]
    areas = mesh.service_areas(sources, max_distance=limit, outside="skip")
    assert len(areas) == len(sources) and shapely.is_valid(areas).all()
    whole = mesh.isochrone(sources, min(limit, 1000), outside="skip")
    assert shapely.union_all(areas).area == pytest.approx(shapely.area(areas).sum(), abs=1e-6)
    assert shapely.area(areas).sum() == pytest.approx(whole.area, rel=1e-3 if limit < 9 else 1e-7)
    points = mesh.random_points(1500, seed=rng)
    costs = slow_costs(mesh, sources, points)
    for area, own in zip(areas, costs, strict=True):
        inside = shapely.intersects_xy(area, points)
        assert (own[inside] <= 1.005 * np.minimum(costs.min(axis=0)[inside], limit) + 1e-3).all()


def test_costs_bend_a_field_as_snell_says():
    mesh = NavMesh.from_shapes(box(0, 0, 20, 20))
    mesh.add_area("mud", box(10, 0, 20, 20), cost=3)
    field, crossings = mesh.distance_field((5, 7), 0.5), np.linspace(0, 20, 4001)[:, None]

    def truth(points):
        x, y = points.T
        across = (np.hypot(5, crossings - 7) + 3 * np.hypot(x - 10, crossings - y)).min(axis=0)
        return np.where(x <= 10, np.hypot(x - 5, y - 7), across)

    np.testing.assert_allclose(field.values.ravel(), truth(centres_of(field)), rtol=0.002)
    edge = shapely.get_coordinates(mesh.isochrone((5, 7), 12).boundary.segmentize(0.02))
    edge = edge[(edge > 1e-6).all(axis=1)]
    np.testing.assert_allclose(truth(edge), 12, rtol=0.005)


@pytest.mark.parametrize("seed", seeds(8))
def test_regions_on_priced_ground(seed):
    rng, mesh, _ = world(seed, areas=True, links=seed % 2)
    sources = mesh.random_points(2, seed=rng)
    field = mesh.distance_field(sources, 0.7)
    points, values = centres_of(field), field.values.ravel()
    on = ~np.isnan(values)
    costs = slow_costs(mesh, sources, points[on]).min(axis=0)
    assert (values[on] <= 1.005 * costs).all() and (values[on] >= 0.9 * costs).all()
    shape = mesh.isochrone(sources, 4)
    inside = shapely.intersects_xy(shape, points)
    assert shape.is_valid and inside[values < 3.98].all() and not inside[values > 4.02].any()
    areas = mesh.service_areas(sources)
    owners = np.argmax([shapely.intersects_xy(area, points) for area in areas], axis=0)
    assert (owners == field.nearest.ravel())[np.isfinite(values)].mean() > 0.98


def test_symmetry_leaves_no_doubt():
    mesh = NavMesh.from_shapes(ROOM, [box(5, 5, 7, 7)])
    doors = [LineString([(0, 2), (0, 10)]), LineString([(12, 2), (12, 10)])]
    for sources in doors, [(1, 1), (1, 11), (11, 1), (11, 11)], [(6, 1), (6, 11)]:
        areas = shapely.area(mesh.service_areas(sources))
        np.testing.assert_allclose(areas, 140 / len(sources), rtol=1e-3)
    assert sorted(shapely.area(mesh.service_areas([(1, 1), (1, 1)]))) == [0, 140]


def test_a_range_round_a_source():
    mesh = NavMesh.from_shapes(ROOM)
    field = mesh.distance_field((6, 6), 0.5, within=2, bounds=(2, 3, 12, 9))
    expected = np.maximum(np.hypot(*(centres_of(field) - 6).T) - 2, 0)
    assert field.values.shape == (12, 20)
    np.testing.assert_allclose(field.values.ravel(), expected, atol=1e-9)
    assert mesh.isochrone((6, 6), 1, within=2).area == pytest.approx(9 * np.pi, rel=1e-3)
    assert mesh.isochrone(box(1, 1, 11, 11), 0).area == pytest.approx(100)


def test_bounded_work_does_not_grow_with_the_map():
    from navmesh.search.spread import SpreadWorkspace

    def views(side):
        blocks = [box(x, y, x + 2, y + 2) for x in range(1, side, 3) for y in range(1, side, 3)]
        NavMesh.from_shapes(box(0, 0, side, side), blocks).isochrone((15.5, 15.5), 8)
        return len(SpreadWorkspace.of_thread().views)

    assert views(150) < 1.3 * views(30)


def test_nothing_and_refusals():
    mesh = NavMesh.from_shapes(ROOM, [box(5, 5, 7, 7)])
    assert mesh.isochrone((1, 1), 0).is_empty and mesh.isochrone([], 3).is_empty
    assert mesh.service_areas([]) == [] and mesh.isochrone((1, 1), []) == []
    assert not np.isfinite(mesh.distance_field([], 1).values).any()
    assert mesh.service_areas([(1, 1), (6, 6)], outside="skip")[1].is_empty
    with pytest.raises(OutsideMeshError, match="source .* row 1"):
        mesh.isochrone([(1, 1), (6, 6)], 1)
    for call, words in [
        (lambda: mesh.distance_field((1, 1), 1e-5), "cell_size"),
        (lambda: mesh.distance_field((1, 1), 1, bounds=(1, 1, 0, 0)), "bounds"),
        (lambda: mesh.isochrone((1, 1), -1), "distance"),
        (lambda: mesh.isochrone(box(1, 1, 4, 4), 1e-6), "too small"),
        (lambda: mesh.service_areas((1, 1), max_distance="far"), "max_distance"),
    ]:
        with pytest.raises(NavMeshError, match=words):
            call()
