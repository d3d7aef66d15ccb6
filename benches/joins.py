"""The peers of the joins, on the same keys."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from solvers import median_seconds

Keys = NDArray[np.integer[Any]]


def shuffled(numbers: NDArray[np.uint32], bits: int, salt: int) -> NDArray[np.uint32]:
    """The permutation that makes the keys."""
    for _ in range(3):
        numbers = ((numbers + np.uint32(salt)) * np.uint32(0x9E3779B1)) & np.uint32((1 << bits) - 1)
        numbers ^= numbers >> np.uint32(bits // 2)
    return numbers


def tables(bits: int) -> Iterator[tuple[str, Keys, Keys]]:
    """Each workload's name and its keys, as `tutte bench` makes them. Every left row has one partner."""
    rows = np.arange(1 << bits, dtype=np.uint32)
    places = [shuffled(rows, bits, side) for side in (1, 2)]
    left, right = (shuffled(side, 32, 3).view(np.int32) for side in places)
    yield "join-64m", left, right
    wide = [shuffled(side, 30, 4).astype(np.int64) << 32 | shuffled(side, 32, 3) for side in places]
    yield "join-wide", wide[0], wide[1]
    few = shuffled(rows[: len(rows) >> 10], bits - 10, 2)
    yield "join-lookup", (places[0] >> 10).astype(np.int64), few.astype(np.int64)
    yield "join-sorted", (rows >> 2).astype(np.int64), rows[: len(rows) >> 2].astype(np.int64)


def polars_joins(left: Keys, right: Keys) -> list[Callable[[], Any]]:
    import polars as pl

    lefts, rights = (
        pl.DataFrame({"key": keys}).with_row_index(name) for keys, name in ((left, "left"), (right, "right"))
    )
    query = lefts.lazy().join(rights.lazy(), on="key").select("left", "right")
    return [lambda: query.collect(engine="in-memory"), lambda: query.collect(engine="streaming")]


def torch_joins(left: Keys, right: Keys) -> list[Callable[[], Any]]:
    """Each left row's one partner. It does not look for repeated or missing keys, as a whole join must."""
    import torch

    lefts, rights = torch.from_numpy(left).cuda(), torch.from_numpy(right).cuda()

    def partners(sorts_both: bool) -> Any:
        keys, rows = torch.sort(rights)
        found = rows[torch.searchsorted(keys, torch.sort(lefts)[0] if sorts_both else lefts, out_int32=True)]
        torch.cuda.synchronize()
        return found

    return [lambda: partners(False), lambda: partners(True)]


def join_peers(bits: int, on_gpu: bool) -> Iterator[tuple[str, str, float]]:
    """Each workload, its peer and the seconds of that peer's quicker way."""
    for workload, left, right in tables(bits):
        ways = (torch_joins if on_gpu else polars_joins)(left, right)
        if any(len(way()) != len(left) for way in ways):
            raise SystemExit(f"the peer does not match each row of {workload} once")
        yield workload, "PyTorch sort and search" if on_gpu else "Polars", min(map(median_seconds, ways))
