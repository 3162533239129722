"""Small 3D models, written in each format."""

import base64
import json
import struct

import numpy as np

# An L of area 12, y up. A fan from its first corner would cover the notch.
ELL = np.array([(4, 0, 2), (2, 0, 2), (2, 0, 4), (0, 0, 4), (0, 0, 0), (4, 0, 0)], float)
ELL_TRIANGLES = np.array([(0, 1, 5), (1, 4, 5), (1, 3, 4), (1, 2, 3)])


def obj_text(vertices, faces):
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in np.asarray(vertices, float).tolist()]
    return "\n".join(lines + ["f " + " ".join(str(i + 1) for i in face) for face in faces]) + "\n"


def ply_bytes(vertices, faces, binary=False):
    kind = "binary_little_endian" if binary else "ascii"
    header = f"ply\nformat {kind} 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    if binary:
        body = b"".join(struct.pack(f"<B{len(face)}i", len(face), *face) for face in faces)
        return header.encode() + np.asarray(vertices, "<f4").tobytes() + body
    rows = [*np.asarray(vertices).tolist(), *([len(face), *face] for face in faces)]
    return (header + "".join(" ".join(map(str, row)) + "\n" for row in rows)).encode()


def stl_bytes(vertices, faces, binary=False, name="floor"):
    corners = np.asarray(vertices)[np.asarray(faces)]
    if binary:
        body = b"".join(struct.pack("<12fH", 0, 1, 0, *each.ravel(), 0) for each in corners)
        return b"solid in name only".ljust(80) + struct.pack("<I", len(corners)) + body
    loops = ("".join(f"   vertex {x} {y} {z}\n" for x, y, z in each) for each in corners)
    facets = (f" facet normal 0 1 0\n  outer loop\n{loop}  endloop\n endfacet\n" for loop in loops)
    return f"solid {name}\n{''.join(facets)}endsolid {name}\n".encode()


def gltf_parts(vertices, faces, nodes=({"mesh": 0},), roots=(0,), kind="<f4"):
    """A document with one mesh, and its buffer."""
    points, indices = np.asarray(vertices, kind).tobytes(), np.asarray(faces, "<u4").tobytes()
    position = {"componentType": 5126 if kind == "<f4" else 5122, "normalized": kind != "<f4"}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(roots)}],
        "nodes": list(nodes),
        "meshes": [{"name": "slab", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "count": len(vertices), "type": "VEC3", **position},
            {"bufferView": 1, "count": np.size(faces), "type": "SCALAR", "componentType": 5125},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(points)},
            {"buffer": 0, "byteOffset": len(points), "byteLength": len(indices)},
        ],
        "buffers": [{"byteLength": len(points + indices)}],
    }
    return document, points + indices


def gltf_bytes(document, buffer, uri=None):
    uri = uri or "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    buffers = [{"byteLength": len(buffer), "uri": uri}]
    return json.dumps(document | {"buffers": buffers}, indent=1).encode()


def glb_bytes(document, buffer):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(buffer), b"BIN") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def hills():
    """What `files/meshopt.glb` holds three times, packed by meshoptimizer in each of its ways."""
    x, z = np.indices((18, 18)).reshape(2, -1)
    vertices = np.column_stack([x, (x * z % 7) / 8, z]).astype("<f4")
    first = np.flatnonzero((x < 17) & (z < 17))[:, None]
    faces = np.hstack([first + (0, 1, 18), first + (1, 19, 18)]).reshape(-1, 3)
    return vertices, np.vstack([faces[:400], faces[400:][np.arange(178) * 37 % 178]])
