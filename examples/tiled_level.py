"""A Tiled level, isometric and hexagonal, with a marsh and named points. Saves tiled_level.png.

Points are pixels as Tiled draws them. The radius and the reach are circles on the ground, so they
are drawn as ellipses.
"""

import tempfile
from pathlib import Path

from matplotlib import pyplot

import navmesh

LEVEL = """
    ............
    ............
    .......~~...
    ....~~~~~...
    ...~~~~~....
    ...~~~~,,...
    ....~~,,,,..
    ...,,,,,,...
    ..,,,,,.....
    ..,,,...~~..
    ........~~..
    ............
"""
# How each map is drawn, and where its two objects stand in Tiled's own numbers.
VIEWS = {
    "isometric": ('tilewidth="64" tileheight="32"', (56, 240), (340, 170)),
    "hexagonal": ('tilewidth="60" tileheight="40" hexsidelength="20"', (110, 170), (650, 200)),
}


def write_level(file, orientation):
    """A stand-in for a map that Tiled has saved."""
    size, camp, tower = VIEWS[orientation]
    gids = ",".join(str(1 + ".~,".index(cell)) for cell in "".join(LEVEL.split()))
    file.write_text(f"""<map orientation="{orientation}" width="12" height="12" {size}>
      <tileset firstgid="1" name="land" tilewidth="64" tileheight="64">
        <tile id="1" type="Water"/>
        <tile id="2" type="Marsh"><properties><property name="cost" value="4"/></properties></tile>
      </tileset>
      <layer name="ground" width="12" height="12"><data encoding="csv">{gids}</data></layer>
      <objectgroup name="places">
        <object name="camp" x="{camp[0]}" y="{camp[1]}"><point/></object>
        <object name="tower" x="{tower[0]}" y="{tower[1]}"><point/></object>
      </objectgroup>
    </map>""")


def draw(axes):
    """Draw the way from the camp to the tower in each of two Axes."""
    for ax, orientation in zip(axes, VIEWS, strict=True):
        with tempfile.TemporaryDirectory() as folder:
            write_level(file := Path(folder, "level.tmx"), orientation)
            mesh = navmesh.load(file, obstacles="Water", areas="cost", agent_radius=10)
        camp, tower = mesh.named_points["camp"], mesh.named_points["tower"]
        path = mesh.find_path(camp, tower)
        wading = mesh.find_path(camp, tower, costs={"Marsh": 1})
        assert path and wading
        mesh.plot(ax, polygons=False)
        ax.plot(*mesh.isochrone(camp, 40, costs={"Marsh": 1}).exterior.xy, color="grey")
        wading.plot(ax, color="grey", linestyle="--")
        title = f"{orientation}: {path.length:.0f} round the marsh, {wading.length:.0f} through it"
        path.plot(ax).set(title=title, xticks=[], yticks=[])
        print(title)


if __name__ == "__main__":
    figure, axes = pyplot.subplots(1, 2, figsize=(13, 3.8), layout="constrained")
    draw(axes)
    figure.savefig("tiled_level.png")
