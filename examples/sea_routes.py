"""Routes between ports on the whole globe, with and without the Suez and Panama canals.

    python examples/sea_routes.py [LAND.geojson]

Without a file of the world's land, such as Natural Earth's, it sails round a rough sketch.
"""

import sys

import numpy as np
from matplotlib import pyplot
from shapely import Polygon, box

import navmesh

SKETCH = [  # longitude and latitude, in turn
    # The Americas
    "-166 68 -156 71 -128 70 -95 68 -94 59 -81 52 -78 62 -65 60 -56 52 -66 45 -74 41 -76 35 -81 31"
    " -80 25 -84 30 -96 29 -97 21 -92 18.5 -87 21 -88 16 -83 15 -83 10 -79.5 9.5 -77 8.5 -72 12"
    " -61 10 -51 4 -49 -1 -35 -6 -41 -22 -48 -26 -58 -38 -65 -42 -69 -52 -66 -55 -74 -53 -73 -37"
    " -70 -19 -76 -14 -81 -5 -77 4 -79.5 8.8 -81 7.5 -86 11 -95 16 -105 20 -117 32 -124 40"
    " -124 48 -135 58 -147 61 -162 55 -158 59 -165 61",
    # Europe, Asia and Africa, which count on past 180
    "-9 37 -9 43 -1 44 -4 48.5 2 51 8 54 6 58 5 62 15 69 26 71 44 67 69 69 72 73 104 77.5 130 71"
    " 160 70 180 69 190 66 179 62 164 60 157 51 156 58 142 59 141 48 129 41 129 35 125 39 118 39"
    " 122 31 116 23 106 20 109 13 105 9 100 13 104 1.5 98 8 97 17 91 22 80 15 77.5 8 72 21 66 25"
    " 57 26 60 22.5 55 17 44 12.8 39 21 32.6 29.8 37 20 43 11.5 51 12 47 4 39 -5 41 -15 35 -23"
    " 28 -33 19 -34.7 12 -18 13 -10 9 4 -8 4.5 -17 14 -16 23 -6 35.6 10 37 11 33.5 19 30.5 22 33"
    " 32.3 31.1 35 32 36 36.5 27 37 26 41 22 37 19 42 13 45.5 18 40 16 38 9 44 3 43"
    " -2 37 -5.5 36.2",
    "114 -22 122 -18 130 -12 140 -17 142.5 -11 153 -26 150 -38 140 -38 131 -31.5 115 -34",
    "-44 60 -53 66 -58 76 -70 78 -35 83.5 -15 81 -22 70",
    "-180 -90 -180 -78 -150 -76 -75 -72 -60 -64 -60 -76 -35 -78 -10 -71 55 -66 135 -66 170 -72"
    " 165 -78 180 -78 180 -90",
]
PORTS = {
    "Rotterdam": (4.0, 52.0),
    "Singapore": (103.9, 1.2),
    "New York": (-74.0, 40.5),
    "Shanghai": (122.0, 31.2),
}
TRIPS = [("Rotterdam", "Singapore"), ("New York", "Shanghai")]


def draw(axes, file=None):
    if file:
        mesh = navmesh.load(file)
    else:
        land = [Polygon(np.array(text.split(), float).reshape(-1, 2)) for text in SKETCH]
        mesh = navmesh.NavMesh.from_shapes(None, land, crs="EPSG:4326")
    mesh.add_area("ice", box(-180, 68, 180, 90))
    for ends in ((32.3, 31.4), (32.6, 29.7)), ((-79.9, 9.5), (-79.5, 8.7)):
        mesh.add_link(*mesh.nearest_point(ends), name="canals")

    ax = mesh.plot(next(iter(axes)), polygons=False)
    starts, goals = ([PORTS[trip[end]] for trip in TRIPS] for end in (0, 1))
    options = {"with": ["ice"], "without": ["ice", "canals"]}
    for (word, avoid), style in zip(options.items(), ("-", "--"), strict=True):
        paths = mesh.find_paths(starts, goals, snap=300_000, avoid=avoid)  # ports lie inland
        paths.plot(ax, linestyle=style, linewidth=1.6, label=f"{word} canals")
        for (start, goal), metres in zip(TRIPS, paths.lengths, strict=True):
            print(f"{start} to {goal}, {word} canals: {metres / 1852:,.0f} nautical miles")
    ax.legend(loc=(0.04, 0.3))


if __name__ == "__main__":
    draw([pyplot.subplots(figsize=(11, 5.4), layout="constrained")[1]], *sys.argv[1:])
    pyplot.savefig("sea_routes.png")
