"""Structs, as Python and kernels see them."""

import gc
import pickle
from typing import Any

import numpy as np
import pytest
from numba.core.errors import TypingError

from navmesh.jit.decorators import entry_point, inner, kernel, shared
from navmesh.jit.structs import Array, List, Struct, array, growing, method, record

PAIR = record(x=np.float64, y=np.float64)


class Trail(Struct):
    points: Array = array(PAIR)
    count: int
    length: float


class Road(Trail):
    toll: float


class Lane(Trail):
    pass


class Atlas(Struct):
    trail: Trail
    marks: List = growing(np.int32)


@inner
def _sum_of_x(trail: Trail) -> float:
    total = 0.0
    for i in range(len(trail.points)):
        total += trail.points[i].x
    return total


@method(Trail, "price")
@inner
def _trail_price(trail: Trail) -> float:
    return _sum_of_x(trail)


@method(Road, "price")
@shared
def _road_price(road: Road) -> float:
    return _sum_of_x(road) + road.toll


@kernel
def price(way: Any) -> float:
    return way.price(way)


@kernel
def survey(atlas: Atlas, factor: float) -> None:
    trail = atlas.trail
    trail.count, trail.length = len(trail.points), factor * _sum_of_x(trail)
    trail.points[0].y = -1


def test_fields_start_empty_or_zero():
    trail = Trail()
    assert (trail.count, trail.length, trail.nbytes, price(trail)) == (0, 0, 0, 0)
    assert trail.points.shape == (0,) and trail.points.dtype == PAIR


def test_python_and_kernels_share_the_fields():
    points = np.array([[1.0, 2.0], [3.0, 4.0]])
    atlas = Atlas(trail=Trail(points=points))
    survey(atlas, 0.5)
    assert (atlas.trail.count, atlas.trail.length, points[0, 1]) == (2, 2.0, -1)


@pytest.mark.parametrize(
    "points",
    [
        [[1, 2], [3, 4]],
        np.array([[1, 2], [3, 4]], np.float32),
        np.array([[1, 2], [3, 4]], ">f8"),
        np.array([[1.0, 3.0], [2.0, 4.0]]).T,
        np.array([[1.0, 2.0], [9.0, 9.0], [3.0, 4.0]])[::2],
    ],
)
def test_any_array_is_converted_and_kept_alive(points):
    trail = Trail(points=points)
    gc.collect()
    assert price(trail) == 4 and trail.points.tolist() == [(1, 2), (3, 4)]


def test_a_subclass_passes_for_its_base():
    road, lane = Road(points=[[1, 0], [2, 0]], toll=10), Lane(points=[[5, 0]])
    assert (price(road), price(lane)) == (13, 5)
    survey(Atlas(trail=road), 1)
    assert (road.count, road.length, road.toll) == (2, 3, 10)
    assert len(_sum_of_x.overloads) <= 1


def test_another_struct_does_not_pass():
    @kernel
    def mix_up(atlas: Atlas) -> float:
        return _sum_of_x(atlas)

    with pytest.raises(TypeError, match="trail must be a Trail"):
        Atlas(trail=Atlas())
    with pytest.raises(TypingError):
        mix_up(Atlas())


def test_python_cannot_set_a_misspelt_field_or_a_list():
    with pytest.raises(AttributeError, match="Trail has no field 'lenght'"):
        Trail(lenght=1)
    for struct, name in (Trail(), "toll"), (Road(), "tol"), (Atlas(), "marks"):
        with pytest.raises(AttributeError, match=name):
            setattr(struct, name, 1)


def test_a_kernel_cannot_use_a_misspelt_field():
    @kernel
    def read(trail: Trail) -> float:
        return trail.lenght

    @kernel
    def write(trail: Trail) -> None:
        trail.lenght = 1.0

    for function in read, write:
        with pytest.raises(TypingError, match="lenght"):
            function(Trail())


def test_a_pickle_has_its_own_memory():
    road = Road(points=[[1, 0]], toll=2, count=7)
    copy = pickle.loads(pickle.dumps(road))
    road.points["x"], road.toll = 100, 100
    assert (price(copy), copy.count) == (3, 7)


def test_numbers_of_other_types_make_no_second_copy():
    atlas = Atlas(trail=Trail(points=[[3, 0]]))
    for factor in 2, 2.0, np.float32(2), np.int32(2):
        survey(atlas, factor)
        assert atlas.trail.length == 6
    entry_point(survey, atlas, 0.0)(atlas, 3.0)
    assert atlas.trail.length == 9 and len(survey.overloads) == 1


@pytest.mark.parametrize("helper", [_sum_of_x, _road_price])
def test_python_cannot_call_a_helper(helper):
    with pytest.raises(TypeError, match="only kernels"):
        helper(Road())
