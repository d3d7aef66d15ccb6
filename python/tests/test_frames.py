"""Tables of pandas, Polars and pyarrow, as graphs and in joins."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch

import tutte
from tutte import Graph

libraries = pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])


def rows(frame):
    return [tuple(row.values()) for row in pa.table(frame).to_pylist()]


@libraries
def test_text_ids_are_taken_exactly(table):
    ids = ["7", "07", " 7", "", "NA", "Total", "\u00e9", "e\u0301", "x" * 40]
    edges = table({"to": ids[1:], "from": ids[:-1], "km": np.arange(8.0), "note": [None] * 8})
    graph = Graph.from_frame(edges, "from", "to", "km")
    answer = graph.to_frame(km=tutte.distances(graph, "7").distances)
    assert type(answer) is type(edges)
    assert rows(answer) == list(zip(ids, [0, 0, 1, 3, 6, 10, 15, 21, 28], strict=True))


@libraries
def test_whole_ids_ascend(table):
    graph = Graph.from_frame(table({"source": [30, -4], "target": [-4, 2**40]}), undirected=True)
    assert graph.ids.tolist() == [-4, 30, 2**40] and graph.out_degrees().tolist() == [2, 1, 1]
    assert graph.weights() is None


def test_categories_pieces_and_no_rows():
    frame = pd.DataFrame({0: pd.Categorical(["b", "a"]), 1: ["a", "c"], 2: [object(), 1]}, index=[9, 9])
    assert Graph.from_frame(frame, 0, 1).edges().tolist() == [["b", "a"], ["a", "c"]]
    assert Graph.from_frame(frame[:0], 0, 1).vertex_count == 0
    piece = pa.table({"source": ["a"] * 70_000, "target": ["b"] * 70_000})
    assert Graph.from_frame(pa.concat_tables([piece, piece.slice(5)]).to_reader()).edge_count == 139_995


@libraries
def test_a_bad_frame_names_the_cause(table):
    frame = table({"source": ["a", None], "target": ["b", "c"], "w": [1.0, None]})
    with pytest.raises(tutte.ReadError, match="row 2, the source is missing"):
        Graph.from_frame(frame)
    with pytest.raises(tutte.ReadError, match="row 2.*weight"):
        Graph.from_frame(frame, "target", "target", "w")
    with pytest.raises(KeyError, match="'from'"):
        Graph.from_frame(frame, "from")
    with pytest.raises(TypeError, match="from_frame"):
        tutte.pagerank(frame)


@libraries
@pytest.mark.parametrize("how", ["inner", "left", "right", "full", "semi", "anti"])
def test_joins_agree_with_polars(table, how, rng):
    def side(count):
        names = [["a", "b", "", " a", None][own] for own in rng.integers(0, 5, count)]
        return {"name": names, "year": rng.integers(0, 9, count), "value": 2**60 + np.arange(count)}

    left, right = side(30), side(20)
    joined = tutte.join(table(left), table(right), on=["name", "year"], how=how)
    assert type(joined) is type(table(left))
    expected = pl.DataFrame(left).join(pl.DataFrame(right), ["name", "year"], how, coalesce=True)
    if how == "right":
        expected = expected.select("name", "year", "value", "value_right")
    assert pa.table(joined).column_names == expected.columns
    assert sorted(rows(joined), key=repr) == sorted(expected.rows(), key=repr)
    assert tutte.count_join(table(left), table(right), on=["name", "year"], how=how).rows == len(expected)


def test_other_columns_keep_their_types_and_keys_compare_by_value():
    day = datetime.date(2024, 2, 29)
    left = pd.DataFrame(
        {"day": pd.to_datetime([day]), "size": pd.Categorical(["s"], ["s", "m"], ordered=True)}, [5]
    )
    joined = tutte.join(left, pl.DataFrame({"date": [day], "n": [3]}), left_on="day", right_on="date")
    assert joined["size"].dtype == left["size"].dtype and joined["n"].tolist() == [3]
    with pytest.raises(tutte.ReadError, match="cannot be compared"):
        tutte.join(pl.DataFrame({"k": ["1"]}), pl.DataFrame({"k": [1]}), on="k")


@pytest.mark.parametrize(
    "vector",
    [
        list,
        np.array,
        torch.tensor,
        pd.Series,
        pl.Series,
        pa.array,
        lambda keys: np.array(keys, float),
        lambda keys: np.array(keys, str),
    ],
)
def test_vectors_as_keys(vector):
    found = tutte.join_rows(vector([7, 9, 7]), vector([8, 7]), how="full", ordered=True)
    assert (found.left.tolist(), found.right.tolist()) == ([0, 1, 2, -1], [1, -1, 1, 0])


def test_keys_of_several_vectors_with_nulls_and_in_pieces():
    assert tutte.count_join((np.ma.masked_equal([1, 2, 1], 2), [5, 5, 6]), ([1, 2], [5, 5])).rows == 1
    stream = tutte.stream_join([1] * 30, [1] * 10, piece_rows=128)
    pieces = [np.stack(piece, axis=1) for piece in stream]
    assert max(map(len, pieces)) <= 128 and len(np.unique(np.concatenate(pieces), axis=0)) == 300
    assert stream.status == "complete"


def instants(day, unit, zone):
    moment = datetime.datetime(2020, 1, day, microsecond=7 if unit == "us" else 0, tzinfo=datetime.UTC)
    return pa.array([moment], pa.timestamp(unit, zone))


@pytest.mark.parametrize("right_table", [pa.Table.to_pandas, pl.from_arrow, pa.table])
@pytest.mark.parametrize("left_table", [pa.Table.to_pandas, pl.from_arrow, pa.table])
@pytest.mark.parametrize(
    "keys",
    [
        (instants(1, "us", "UTC"), instants(3, "ms", "Asia/Tokyo")),
        (pa.array([2**60 + 1], pa.uint64()), pa.array([2**60 + 2])),
        (pa.array([2**63 + 1], pa.uint64()), pa.array([-1])),
        (pa.array([2**53 + 1]), pa.array([2.0])),
        (pa.array([1], pa.int8()), pa.array([0.1])),
        (pa.array(["a"]).dictionary_encode(), pa.array(["b"], pa.string_view())),
        (pa.array(["a"]).dictionary_encode(), pa.array(["b"]).dictionary_encode()),
        (pa.array([True]), pa.array([None])),
    ],
    ids=lambda keys: "-".join(str(own.type) for own in keys),
)
def test_a_full_join_changes_no_key(left_table, right_table, keys):
    for left, right in keys, keys[::-1]:
        tables = left_table(pa.table({"k": left})), right_table(pa.table({"k": right}))
        joined = tutte.join(*tables, on="k", how="full")["k"]
        assert (
            getattr(joined, "to_pylist", lambda own=joined: own.to_list())()
            == left.to_pylist() + right.to_pylist()
        )


def test_keys_that_no_type_holds_are_refused():
    with pytest.raises(TypeError, match="no one type"):
        tutte.join(pl.DataFrame({"k": [2**53 + 1]}), pl.DataFrame({"k": [0.5]}), on="k", how="full")


def test_each_side_is_read_by_its_own_library():
    colours = pl.DataFrame({"k": pl.Series(["a"], dtype=pl.Enum(["a"]))})
    assert tutte.join(colours, pl.DataFrame({"k": ["c"]}), on="k", how="right").rows() == [("c",)]
    left = pl.DataFrame({"k": [1]})
    assert tutte.join(left, pd.DataFrame([[1, 3]]), left_on="k", right_on=0).rows() == [(1, 1, 3)]
    assert tutte.join(left, pd.DataFrame({"k": [None]}), on="k").is_empty()
    assert tutte.count_join(left, left.cast(pl.Int128), on="k").rows == 1
    views = pd.DataFrame({"k": pd.array(["a", "b"], pd.ArrowDtype(pa.string_view()))})
    assert rows(tutte.join(views, colours, on="k")) == [("a",)]
    with pytest.raises(TypeError, match="'k' have no one type"):
        tutte.join(pd.DataFrame({"k": [1, "a"]}), left, on="k")


def test_periods_and_intervals_are_not_their_numbers():
    months = pd.DataFrame({"k": pd.PeriodIndex(["2020-01", None, "2020-02"], freq="M")})
    assert tutte.join(months[:2], months, on="k", how="right")["k"].dropna().tolist() == [
        *months["k"].dropna()
    ]
    for other in [pd.Period("1971-08-24", "D")], [600]:
        with pytest.raises(TypeError, match="period"):
            tutte.join(months, pd.DataFrame({"k": other}), on="k")
    assert Graph.from_frame(months.dropna(), "k", "k").ids.tolist() == ["2020-01", "2020-02"]
    bins = pd.DataFrame({"k": pd.cut([1, 2, 9], [0, 5, 10])})
    assert tutte.count_join(bins, bins, on="k").rows == 5


@pytest.mark.parametrize("table", [pa.Table.to_pandas, pl.from_arrow, pa.table])
def test_one_instant_is_one_vertex(table):
    edges = pa.table({"source": instants(1, "ms", "UTC"), "target": instants(1, "ns", "Asia/Tokyo")})
    assert Graph.from_frame(table(edges)).vertex_count == 1
