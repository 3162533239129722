"""A robot on an occupancy image: a route with clearance, as poses. Saves robot.png."""

from pathlib import Path

from matplotlib import pyplot
from PIL import Image, ImageDraw

import navmesh

# A stand-in for what a ROS map saver writes: free is white, occupied black and unknown grey.
image = Image.new("L", (240, 160), 205)
pen = ImageDraw.Draw(image)
pen.rectangle((8, 8, 232, 152), fill=254, outline=0, width=3)
for wall in (80, 8, 83, 100), (80, 110, 83, 124), (150, 40, 153, 152), (150, 40, 200, 43):
    pen.rectangle(wall, fill=0)
pen.ellipse((102, 70, 130, 98), fill=205, outline=0, width=2)
image.save("office.pgm")
Path("office.yaml").write_text(
    "image: office.pgm\nresolution: 0.05\norigin: [-6, -4, 0]\n"
    "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
)

mesh = navmesh.load("office.yaml", agent_radius=0.3, simplify=0.08)


def drive(start, goal):
    route = mesh.find_path(start, goal)
    assert route, "there is no way"
    return mesh.smooth(route)


path = drive((-4.5, 2.5), (3.5, -2.5))
poses = path.poses(0.5)  # rows of x, y and heading, in metres and radians
clearance = mesh.wall_distance(path.poses(0.01)[:, :2]).min()
print(f"{path.length:.2f} m in {len(poses)} poses, with a clearance of {clearance:.2f} m")

# The lidar sees a crate on the route.
mesh.add_obstacle([(-1.7, -0.4), (-0.8, -0.4), (-0.8, 0.4), (-1.7, 0.4)])
ax = path.plot(mesh.plot(polygons=False), color="grey", linestyle="--")
if not mesh.is_clear(path):
    path = drive(path.position_at(2), path[-1])
    print(f"blocked after 2 m; the new route is {path.length:.2f} m")
path.plot(ax)
pyplot.savefig("robot.png")
