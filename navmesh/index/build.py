"""Building an index in short steps, with an eye on its size."""

from collections.abc import Callable

import numpy as np

from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..core.progress import progress_bar
from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.layout import centres
from ..mesh.linework import bounds_of
from ..mesh.mesh import Mesh
from ..mesh.query.places import places_of
from ..search.cones import ConeWorkspace
from ..search.engine import Engine
from .graph import SIGHT, Graph, Survey, make_graph, survey_corners
from .labels import Labelling, label_hubs, make_labelling
from .order import rank_the_rest
from .payoff import Payoff
from .query import GROUP, Index
from .tables import Tables, tabulate
from .ways import make_ways

_SAMPLE = 200  # polygons tabulated to foresee the size
_LEAST_BYTES_PER_LABEL = 40  # with its share of the tables; real and random maps take 45 to 110
_FIRST_RANKED, _RANK_GROWTH = 100, 6  # how many hubs one sample chooses
_HINTS_PER_POLYGON = 16
_MOST_BYTES = 16e9  # beyond this, 32 bits would not number the entries


def build_index(cones: Engine, corners: Engine, max_bytes: float, progress: bool) -> Index:
    """The index of the mesh of two searches. It is empty if it would not outrun them.

    Raises an error as soon as it is plain that the index will be too large.
    """
    mesh, payoff = cones.mesh, Payoff(cones.mesh)
    if payoff.favours_cones(cones):
        return Index(mesh=mesh, prefers_cones=1)
    if payoff.favours_corners(corners, 0):
        return Index(mesh=mesh)
    max_bytes = min(max_bytes, _MOST_BYTES)

    def check(size: float) -> None:
        if size > max_bytes:
            raise NavMeshError(
                f"the index would need over {size / 1e6:,.1f} MB, and max_bytes allows "
                f"{max_bytes / 1e6:,.1f} MB. The mesh works without it; simplify= makes it smaller"
            )

    with progress_bar("Preparing", 100, show=progress) as bar:

        def stage(first: int, last: int) -> Callable[[float], None]:
            return lambda share: bar.update(int(first + share * (last - first)) - bar.n)

        graph, sights = _survey(mesh, check, stage(0, 5))
        labelling = make_labelling(len(mesh.corners))
        labels = rank_the_rest(graph, labelling, 0)
        if payoff.favours_corners(corners, labels):
            return Index(mesh=mesh)
        _label(mesh, graph, labelling, labels, sights, check, stage(5, 70))
        tables = _tabulate(
            mesh, graph, labelling, sights, np.arange(len(mesh.polygons)), check, stage(70, 100)
        )
    index = make_index(
        mesh,
        offsets=np.append(tables.offsets.view(), len(tables.groups)),
        groups=np.append(tables.groups.view(), np.array([(0, 0, len(tables.vias))], GROUP)),
        vias=tables.vias.copy(),
        windows=tables.windows.copy(),
        labels=labelling.labels.copy(),
    )
    check(index.nbytes)
    return index


Report = Callable[[float], None]
Sights = tuple[Array, Array]  # sorted by polygon, and each polygon's offset


def _survey(mesh: Mesh, check: Report, report: Report) -> tuple[Graph, Sights]:
    survey, done = Survey(corners=np.arange(len(mesh.corners))), 0
    while done < len(mesh.corners):
        done = survey_corners(mesh, ConeWorkspace.of_thread(), survey, done)
        check(len(survey.sights) * SIGHT.itemsize)
        report(done / len(mesh.corners))
    sights = survey.sights.view()
    offsets = offsets_of(np.bincount(sights["polygon"], minlength=len(mesh.polygons)))
    sights = sights.take(np.lexsort((sights["edge"], sights["polygon"])))
    return make_graph(mesh, survey.pairs.view()), (sights, offsets)


def _label(
    mesh: Mesh,
    graph: Graph,
    labelling: Labelling,
    labels: float,
    sights: Sights,
    check: Report,
    report: Report,
) -> None:
    """Label from the hubs as first ranked, which gave a guess at the number of `labels`."""
    count = len(mesh.corners)
    ranked, next_look = min(_FIRST_RANKED, count), 100_000
    sample = np.unique(np.linspace(0, len(mesh.polygons) - 1, _SAMPLE).astype(np.int64))
    while labelling.done < count:
        if labelling.done == ranked:
            ranked = min(_RANK_GROWTH * ranked + _FIRST_RANKED, count)
            labels = rank_the_rest(graph, labelling, labels)
        check(_LEAST_BYTES_PER_LABEL * labels)
        label_hubs(mesh, graph, labelling, ranked)
        report((labelling.done / count) ** 0.3)  # the first hubs take longest
        if len(labelling.labels) > next_look:
            next_look = int(1.3 * len(labelling.labels))
            tables = _tabulate(mesh, graph, labelling, sights, sample, check, lambda _: None)
            check(labelling.labels.view().nbytes + _size(tables) * len(mesh.polygons) / len(sample))


def _tabulate(
    mesh: Mesh,
    graph: Graph,
    labelling: Labelling,
    sights: Sights,
    polygons: Array,
    check: Report,
    report: Report,
) -> Tables:
    offers = make_ways(*sights, len(mesh.corners))
    tables, done = Tables(offers=offers, polygons=polygons), 0
    while done < len(polygons):
        done = tabulate(mesh, graph, labelling, tables, done)
        check(_size(tables))
        report(done / len(polygons))
    return tables


def _size(tables: Tables) -> int:
    return sum(items.view().nbytes for items in (tables.groups, tables.vias, tables.windows))


def make_index(mesh: Mesh, **tables: Array) -> Index:
    """An index of finished tables, with its grid of hints."""
    x0, y0, x1, y1 = bounds_of(rows(mesh.layout.points)[mesh.layout.starts])
    cells = min(_HINTS_PER_POLYGON * len(mesh.polygons), 2**21)
    size = max(np.sqrt((x1 - x0) * (y1 - y0) / cells), max(x1 - x0, y1 - y0) / cells)
    columns, lines = int((x1 - x0) / size) + 1, int((y1 - y0) / size) + 2
    middles = (np.indices((lines, columns))[::-1].reshape(2, -1).T + 0.5) * size + (x0, y0)
    hints = places_of(mesh, middles).polygons
    # A cell whose middle is blocked takes any polygon whose centre it holds.
    column, line = ((centres(mesh.layout) - (x0, y0)) / size).astype(np.int64).T
    blocked = hints[line * columns + column] < 0
    hints[(line * columns + column)[blocked]] = np.flatnonzero(blocked)
    index = Index(mesh=mesh, hints=hints, left=x0, bottom=y0, scale=1 / size, **tables)
    index.columns = columns
    index.hubs = mesh.layout.points[index.labels["point"][index.labels["next"] < 0]]
    return index
