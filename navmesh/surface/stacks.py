"""A tree of boxes that have heights, so that one floor's are found without those of the others."""

import math

import numpy as np

from ..jit.decorators import inline, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.boxes import BoxTree, box_tree, curve_keys, node_after
from ..mesh.linework import bounds_of

BLOCK = record(**dict.fromkeys(("x0", "y0", "z0", "x1", "y1", "z1"), np.float64))


class Stack(BoxTree):
    blocks: Array = array(BLOCK)  # of the nodes


class _Pairs(Struct):
    blocks: Array = array(BLOCK)
    found: List = growing(np.int64)


def blocks_of(corners: Array) -> Array:
    """The box round each row of some points in space, as rows of (x0, y0, z0, x1, y1, z1)."""
    columns = corners.transpose(1, 0, 2)
    return np.hstack([np.minimum.reduce(list(columns)), np.maximum.reduce(list(columns))])


def widened(blocks: Array, across: float, up: float) -> Array:
    """Blocks that reach further, in plan and in height."""
    return blocks + (-across, -across, -up, across, across, up)


def stack_of(blocks: Array, storey: float) -> Stack:
    """The tree of some blocks. Those within about a `storey` in height share their branches."""
    boxes, bands = blocks[:, [0, 1, 3, 4]], np.floor((blocks[:, 2] + blocks[:, 5]) / (2 * storey))
    bands = np.minimum(bands - bands.min(initial=np.inf), 2**14).astype(np.int64)
    tree = box_tree(boxes, bands << 48 | curve_keys(boxes, bounds_of(boxes.reshape(-1, 2))))
    stack = Stack(**tree.fields(), blocks=np.empty(len(tree.nodes), BLOCK))
    _fill_blocks(stack, _Pairs(blocks=blocks))
    return stack


@kernel
def _fill_blocks(stack: Stack, job: _Pairs) -> None:
    for i in range(len(stack.nodes) - 1, -1, -1):
        block, box = stack.blocks[i], stack.nodes[i]
        block.x0, block.y0, block.x1, block.y1 = box.x0, box.y0, box.x1, box.y1
        block.z0, block.z1 = math.inf, -math.inf
        if i < stack.branches:
            for child in range(4 * i + 1, 4 * i + 5):
                block.z0 = min(block.z0, stack.blocks[child].z0)
                block.z1 = max(block.z1, stack.blocks[child].z1)
        elif stack.items[i - stack.branches] >= 0:
            own = job.blocks[stack.items[i - stack.branches]]
            block.z0, block.z1 = own.z0, own.z1


@inline
def next_block(
    stack: Stack, node: int, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float
) -> int:
    """As `next_leaf`, for a block."""
    descend = node == 0
    while True:
        node = 4 * node + 1 if descend else node_after(node)
        if node == 0:
            return 0
        b = stack.blocks[node]
        descend = (b.x0 <= x1) & (b.x1 >= x0) & (b.y0 <= y1) & (b.y1 >= y0)
        descend &= (b.z0 <= z1) & (b.z1 >= z0)
        if descend and node >= stack.branches:
            return node


def pairs_near(stack: Stack, blocks: Array) -> tuple[Array, Array]:
    """Each of some blocks with each item of a stack that it meets."""
    job = _Pairs(blocks=blocks)
    _find_pairs(stack, job)
    return np.divmod(job.found.view(), 2**32)


@kernel
def _find_pairs(stack: Stack, job: _Pairs) -> None:
    for i in range(len(job.blocks)):
        b, node = job.blocks[i], 0
        while True:
            node = next_block(stack, node, b.x0, b.y0, b.z0, b.x1, b.y1, b.z1)
            if node == 0:
                break
            job.found.append(i << 32 | stack.items[node - stack.branches])
