"""A single query may skip the patch for a new obstacle, and must answer as if it had not."""

import numpy as np
import pytest
from oracle import ROOM, random_shape, random_shapes, seeds
from shapely import box

from navmesh import NavMesh, NavMeshError, OutsideMeshError
from navmesh.scene import agent_mesh


@pytest.mark.parametrize("seed", seeds(12))
def test_single_queries_equal_batches_as_obstacles_come_and_go(seed):
    rng = np.random.default_rng(seed)
    mesh, handles = NavMesh.from_shapes(ROOM, random_shapes(rng, 6)), []
    mesh.add_area("door", random_shape(rng))
    for _ in range(10):
        if handles and rng.random() < 0.4:
            mesh.remove_obstacle(handles.pop(rng.integers(len(handles))))
        else:
            handles.append(mesh.add_obstacle(random_shape(rng)))
        options = {"radius": rng.choice([0, 0.3]), "avoid": ["door"][: rng.integers(2)]}
        ends, found = rng.uniform(0, 12, (2, 6, 2)), []
        for start, goal in zip(*ends, strict=True):
            try:
                path = mesh.find_path(start, goal, **options)
                found.append(path.cost if path else np.inf)
            except OutsideMeshError:
                found.append(np.nan)
        expected = mesh.distances(*ends, outside="skip", **options)
        assert found == pytest.approx(expected, rel=1e-6, nan_ok=True)


def test_a_crate_out_of_the_way_is_not_patched_in(monkeypatch):
    patches, patched = [], agent_mesh.patched
    monkeypatch.setattr(agent_mesh, "patched", lambda *a: patches.append(1) or patched(*a))
    mesh = NavMesh.from_shapes(box(0, 0, 20, 10), [box(4, 3, 6, 8)]).prepare(progress=False)
    for x in range(10, 15):
        crate = mesh.add_obstacle(box(x, 1, x + 1, 2))
        path = mesh.find_path((1, 5), (9, 5), radius=0.4)
        assert mesh.find_path((1, 1), (9, 1)).length == 8 and not patches
        mesh.remove_obstacle(crate)
    mesh.add_obstacle(box(12, 0, 13, 2))
    path = mesh.find_path((1, 5), (9, 5))
    assert not patches
    assert path.polygons[[0, -1]].tolist() == mesh.locate([(1, 5), (9, 5)]).tolist()
    assert mesh.find_path((11, 2), (14, 2), radius=0.4).length > 3
    with pytest.raises(NavMeshError, match="snap"):
        mesh.find_path((1, 1), (2, 1), snap=-1, radius=0.1)
