"""Imports run one way, as docs/architecture.md draws them."""

import ast
import pathlib
import re

PACKAGE = pathlib.Path(__file__).parents[1] / "navmesh"
USES = {
    "jit": [],
    "core": ["jit"],
    "crs": ["core"],
    "results": ["crs"],
    "mesh": ["core"],
    "search": ["mesh"],
    "index": ["search"],
    "grid": ["results"],
    "surface": ["search", "crs"],
    "scene": ["index", "grid", "surface"],
    "routing": ["scene"],
    "regions": ["routing"],
    "bake": ["surface"],
    "api": ["regions", "bake"],
    "formats": ["api"],
    "comparison": ["api"],
    "demo": ["api"],
    "crowd": ["api"],
    "warming": ["crowd"],
    "plot": ["comparison", "formats", "crowd"],
    "viewer": ["plot", "demo"],
    "cli": ["viewer", "warming"],
}


def below(layer):
    return {layer}.union(*map(below, USES[layer]))


def test_a_layer_imports_only_those_below_it():
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE).with_suffix("").parts
        if parts[0].startswith("__"):
            continue
        for node in ast.parse(file.read_text()).body:
            if isinstance(node, ast.ImportFrom) and node.level:
                target = (*parts[: -node.level], *(node.module or "").split("."))
                assert target[0] in below(parts[0]), f"{file} imports {node.module}"


def test_one_file_imports_the_triangulators():
    imports = re.compile(r"^ *(import|from) (triangle|pythoncdt)\b", re.M)
    users = [f.name for f in PACKAGE.rglob("*.py") if imports.search(f.read_text())]
    assert users == ["triangles.py"]
