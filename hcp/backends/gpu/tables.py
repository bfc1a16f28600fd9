"""A stage as the tables that replay.cu reads: its launches, and a tile for each block."""

import math
from collections.abc import Sequence

import numpy as np

from hcp.backends.gpu.source import CODES
from hcp.backends.gpu.stages import FEWEST_ROWS
from hcp.backends.launches import Launch, address_of

LAYOUT = np.dtype([("data", "u8"), ("strides", "i8", 3), ("shape", "i4", 2)])
LAUNCH = np.dtype([("arrays", LAYOUT, 6), ("scalars", "f4", 3), ("operation", "i4")])
# Bytes of shared memory, as in views.cu and matmul.cu.
CHAIN_BYTES, WORK_BYTES, PRODUCT_BYTES = 4096, 32 << 10, 88 << 10
PANEL_ROWS, PANEL_COLUMNS = 40, 256
# Every block reads all of b. These keep that from filling the cache's bandwidth.
LARGEST_B, FEWEST_PRODUCT_ROWS = 160_000, 8
# Costs, in multiply-adds: of copying a number for a product, and of an element-wise operation.
COPY_COST, ELEMENT_COST = 20, 40
SCATTER_COST = 0.5  # for each clone and column
MOST_COST = 6e6  # of a block. More work takes further rounds of blocks.
MOST_BLOCKS = 10_000


def fits_a_block(product: Launch) -> bool:
    """Whether matmul.cu should do this product, and not cuBLAS."""
    b = product.arrays[2]
    _, inner, columns = b.shape
    numbers = PANEL_ROWS * (inner + 7)
    if b.strides[2] != 4 or b.strides[1] % 16 or address_of(b) % 16:  # then b is copied too
        numbers += inner * (min(columns, PANEL_COLUMNS) + 7)
    return inner * columns <= LARGEST_B and 4 * numbers <= PRODUCT_BYTES


def has_products(chain: Sequence[Launch]) -> bool:
    return any(launch.name == "matmul" for launch in chain)


def launch_table(chains: Sequence[Sequence[Launch]]) -> np.ndarray:
    launches = [launch for chain in chains for launch in chain]
    table = np.zeros(len(launches), LAUNCH)
    for row, launch in zip(table, launches, strict=True):
        row["operation"] = CODES[launch.name]
        row["scalars"][: len(launch.scalars)] = launch.scalars
        for n, array in enumerate(launch.arrays):
            strides = [stride // array.dtype.itemsize for stride in array.strides]
            row["arrays"][n] = address_of(array), strides, array.shape[1:]
    return table


def tile_table(chains: Sequence[Sequence[Launch]], at_once: int) -> np.ndarray:
    """Each tile's first launch, number of launches, and rows. The dearest come first.

    The card can run `at_once` blocks, which should all end at about the same time.
    """
    runs = len(chains[0][0].arrays[0])
    rows = np.array([max(launch.arrays[0].shape[1] for launch in chain) for chain in chains])
    costs = np.array([sum(map(_cost_of_a_row, chain)) for chain in chains])
    fewest = np.array([FEWEST_PRODUCT_ROWS if has_products(c) else FEWEST_ROWS for c in chains])
    counts = rows > FEWEST_ROWS  # the others end at once

    total = float(rows @ costs)
    rounds = math.ceil(total * runs / (at_once * MOST_COST))
    blocks = min(max(rounds * at_once // runs, len(chains)), MOST_BLOCKS)
    allowance = total / blocks
    while True:
        heights = np.maximum(allowance // costs, fewest)
        if np.ceil(rows / heights)[counts].sum() <= blocks:
            break
        allowance *= 1.02

    firsts = np.cumsum([0, *map(len, chains)])
    tiles = []
    for n in np.argsort(-costs * np.minimum(heights, rows), kind="stable"):
        height = int(heights[n])
        for row in range(0, rows[n], height):
            tiles.append((firsts[n], len(chains[n]), row, min(row + height, rows[n])))
    return np.array(tiles, np.int32)


def _cost_of_a_row(launch: Launch) -> float:
    columns = max(launch.arrays[0].shape[2], 1)
    if launch.name == "matmul":
        inner = launch.arrays[1].shape[2]
        return inner * (columns + COPY_COST) + ELEMENT_COST * columns
    if launch.name == "scatter":
        _, clones, width = launch.arrays[1].shape
        return SCATTER_COST * clones * width + ELEMENT_COST * columns
    return ELEMENT_COST * columns
