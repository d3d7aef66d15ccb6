"""The peers for reading files: pyarrow where ids are numbers, and Polars where they are text."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Ways = list[Callable[[], object]]


def reading_peers(
    edges: NDArray[np.uint32], vertices: int, folder: Path
) -> Iterator[tuple[str, str, list[Path], Ways]]:
    """For each workload: its name, its peer's, the files that the peer wrote, and its ways to read them."""
    import polars as pl
    import pyarrow.csv
    import pyarrow.parquet

    parquet, csv, second = (folder / name for name in ("edges.parquet", "edges.csv", "vertices.csv"))
    numbers = pl.DataFrame({"source": edges[:, 0].astype(np.int32), "target": edges[:, 1].astype(np.int32)})
    pyarrow.parquet.write_table(numbers.to_arrow(), parquet)
    yield "read-parquet", "pyarrow", [parquet], [lambda: pyarrow.parquet.read_table(parquet)]
    numbers.write_csv(csv)
    yield "read-csv", "pyarrow", [csv], [lambda: pyarrow.csv.read_csv(csv)]

    def as_categories(*columns: tuple[Path, list[str]]) -> Ways:
        """Polars can make categories while it reads, or afterwards."""

        def during(path: Path, names: list[str]) -> pl.DataFrame:
            return pl.read_csv(path, schema_overrides=dict.fromkeys(names, pl.Categorical))

        def after(path: Path, names: list[str]) -> pl.DataFrame:
            return pl.read_csv(path).with_columns(pl.col(names).cast(pl.Categorical))

        return [lambda: [during(*each) for each in columns], lambda: [after(*each) for each in columns]]

    peer = "Polars, with categories"
    texts = numbers.select(("user" + pl.all().cast(pl.String)).name.keep())
    texts.write_parquet(parquet, compression="snappy")
    yield "read-parquet-text", peer, [parquet], [lambda: pl.read_parquet(parquet).cast(pl.Categorical)]
    texts.write_csv(csv)
    yield "read-csv-text", peer, [csv], as_categories((csv, ["source", "target"]))
    ids = pl.int_range(vertices, eager=True)
    pl.DataFrame({"id": "user" + ids.cast(pl.String), "group": ids % 1000}).write_csv(second)
    yield "read-join", peer, [csv, second], as_categories((csv, ["target"]), (second, ["id"]))
