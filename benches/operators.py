"""The peers of the operators: PyTorch and cuSPARSE on a GPU, NumPy and SciPy on the CPU.

Their inputs have the sizes and the distributions of Tutte's, but come from other generators.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from solvers import median_seconds

# At each size: the logarithm of a vector's length, a graph's scale, a mesh's side and a grid's side.
SIZES = {"tiny": (17, 10, 10, 32), "small": (23, 19, 80, 1024), "full": (27, 22, 160, 4096)}
TOP = 100
PRODUCTS = 20

# A workload, its peer's name, and the peer's seconds.
Timing = tuple[str, str, float]


def on_card(task: Callable[[], Any], repeats: int = 1) -> float:
    import torch

    def run() -> None:
        for _ in range(repeats):
            task()
        torch.cuda.synchronize()

    return median_seconds(run, runs=21) / repeats


def vector_peers(size: str, on_gpu: bool) -> Iterator[Timing]:
    random, length = np.random.default_rng(1), 1 << SIZES[size][0]
    keys = random.integers(-(1 << 31), 1 << 31, length, dtype=np.int32)
    scores = random.random(length, dtype=np.float32)
    if not on_gpu:
        yield "sort-128m", "NumPy argsort", median_seconds(lambda: keys.argsort(kind="stable"), runs=3)
        yield "top-k-128m", "NumPy argpartition", median_seconds(lambda: scores.argpartition(-TOP))
        yield "cumsum-128m", "NumPy cumsum", median_seconds(scores.cumsum)
        return
    import torch

    card_keys, card_scores = torch.from_numpy(keys).cuda(), torch.from_numpy(scores).cuda()
    yield "sort-128m", "torch.sort", on_card(lambda: torch.sort(card_keys, stable=True))
    yield "top-k-128m", "torch.topk", on_card(lambda: torch.topk(card_scores, TOP))
    yield "cumsum-128m", "torch.cumsum", on_card(lambda: torch.cumsum(card_scores, 0))


def lattice(side: int, axes: int) -> NDArray[Any]:
    """The edges, one way, between the neighbouring cells of a square or a cube."""
    cells = np.arange(side**axes, dtype=np.int32)
    starts = [(cells[cells // side**axis % side < side - 1], side**axis) for axis in range(axes)]
    return np.concatenate([np.stack([start, start + step]) for start, step in starts], axis=1)


def product_seconds(edges: NDArray[Any], vertices: int, on_gpu: bool) -> float:
    """For `[2, edges]` sources and targets."""
    random = np.random.default_rng(1)
    weights, x = (random.random(length, dtype=np.float32) for length in (edges.shape[1], vertices))
    if not on_gpu:
        matrix = scipy.sparse.csr_array((weights, tuple(edges)), shape=(vertices, vertices))
        return median_seconds(lambda: matrix @ x)
    import torch

    sources, targets = torch.from_numpy(edges.astype(np.int32)).cuda()
    order = torch.argsort(sources.long() * vertices + targets)
    rows = torch.arange(vertices + 1, dtype=torch.int32, device="cuda")
    offsets = torch.searchsorted(sources[order], rows, out_int32=True)
    values, card_x = torch.from_numpy(weights).cuda(), torch.from_numpy(x).cuda()
    card_matrix = torch.sparse_csr_tensor(offsets, targets[order], values, size=(vertices, vertices))
    return on_card(lambda: torch.mv(card_matrix, card_x), PRODUCTS)


def product_peers(size: str, on_gpu: bool, rmat: Callable[[int], NDArray[Any]]) -> Iterator[Timing]:
    """`rmat` gives the edges of Tutte's own graph at a scale, as `[edges, 3]`."""
    _, scale, mesh, grid = SIZES[size]
    peer = "cuSPARSE" if on_gpu else "scipy CSR product"
    yield "spmv-rmat22", peer, product_seconds(rmat(scale)[:, :2].T, 1 << scale, on_gpu)
    uniform = np.random.default_rng(1).integers(0, 1 << scale, (2, 16 << scale), dtype=np.int32)
    for name, edges, vertices in (
        ("uniform22", uniform, 1 << scale),
        ("mesh", lattice(mesh, 3), mesh**3),
        ("grid", lattice(grid, 2), grid**2),
    ):
        yield f"spmv-{name}", peer, product_seconds(np.hstack([edges, edges[::-1]]), vertices, on_gpu)
