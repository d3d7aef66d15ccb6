"""Files. `tutte-io` has the tests of their rules; these show that each reader and keyword reaches it."""

import gzip
import pickle

import pytest

import tutte


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def test_a_graph_as_a_spreadsheet_saves_it(file):
    text = "From;To;Cost\r\nZürich;Bern;1,5\r\nBern;Genf;2\r\n"
    for path, options in (
        (file("a.csv.gz", gzip.compress(text.encode("utf-16"))), {}),
        (str(file("b.csv", text.encode("cp1252"))), {"encoding": "windows-1252", "weight": 3}),
    ):
        graph = tutte.read_graph(path, undirected=True, **options)
        assert tutte.route(graph, "Genf", "Zürich").cost == 3.5


def test_ids_and_labels_stay_with_their_vertices_and_edges(file):
    graph = tutte.read_graph(file("a.csv", "source,target,kind\n9,2,paid\n2,5,lent\n"), edge_labels="kind")
    assert graph.edges().tolist() == [[2, 9], [5, 2]] and graph.edge_labels.tolist() == ["lent", "paid"]
    assert tutte.find_matches(
        graph, tutte.Pattern([(0, 1)], directed=True, edge_labels=["paid"])
    ).vertices.tolist() == [[9, 2]]
    labelled = tutte.read_graph(file("a.txt", "t 2 1\nv 0 4 1\nv 1 6 1\ne 0 1\n"), format="labelled")
    assert tutte.find_matches(labelled, tutte.Pattern([(0, 1)], vertex_labels=[6, 4])).vertices.tolist() == [
        [1, 0]
    ]


def test_an_ambiguous_file_names_the_keyword(file):
    path = file("a.csv", "source,target,year\n1,2,3\n2,3,4\n")
    with pytest.raises(tutte.ReadError, match="--unweighted is unweighted=True") as caught:
        tutte.read_graph(path)
    assert pickle.loads(pickle.dumps(caught.value)).file == str(path)
    assert tutte.read_graph(path, unweighted=True).weights() is None
    with pytest.raises(tutte.ReadError) as caught:
        tutte.read_graph(file("b.csv", "source,target,weight\n1,2,3\n2,3,-4\n"))
    assert caught.value.line == 3


def test_bad_calls(file, tmp_path):
    with pytest.raises(FileNotFoundError):
        tutte.read_graph(tmp_path / "none.csv")
    with pytest.raises(OSError, match="folder"):
        tutte.read_graph(tmp_path, format="csv")
    for keywords in ({"format": "gml"}, {"encoding": "klingon"}, {"delimiter": "x"}, {"decimal": "."}):
        with pytest.raises(ValueError):
            tutte.read_graph(file("a.csv", "1,2\n"), **keywords)


def test_a_note_is_a_warning_at_the_caller(file):
    with pytest.warns(UserWarning, match="a.csv") as heard:
        tutte.read_graph(file("a.csv", "Roads of 2024\n\nfrom,to\n1,2\n2,3\n"))
    assert heard[0].filename == __file__


def test_files_about_vertices(file):
    graph = tutte.Graph.from_ids(["a", "b"], ["b", "c"])
    assert tutte.read_vertices(file("v.csv", "vertex\nc\na\n"), graph).tolist() == ["c", "a"]
    assert tutte.routes(graph, *tutte.read_pairs(file("p.csv", "from,to\na,c\n"), graph)).costs.tolist() == [
        2
    ]
    assert tutte.read_labels(file("l.csv", "vertex,label\nb,x\na,y\nc,x\n"), graph).tolist() == [
        "y",
        "x",
        "x",
    ]
    positions = tutte.read_coordinates(file("c.csv", "id,lon,lat\nc,3,4\na,1,2\nb,0,0\n"), graph)
    assert positions.lon_lat and positions.coordinates[2].tolist() == [3, 4]
    seeds = tutte.read_seeds(file("s.csv", "set,vertex,weight\nu,a,1\nv,b,2\nu,c,3\n"), graph)
    assert seeds == {"u": {"a": 1, "c": 3}, "v": {"b": 2}}
    assert tutte.pagerank_batch(graph, seeds.values()).scores.shape == (2, 3)


def test_a_map(file):
    grid = tutte.read_map(file("a.map", "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n"))
    assert tutte.route(grid, (0, 0), (0, 2)).cost == 4


def test_costs_and_amounts(file):
    read = tutte.read_costs(
        file("c.csv", ",north,south\nann,1,\nbob,2,9\n"),
        supply=file("s.csv", "name,supply\nbob,5\nann,4\n"),
        demand=file("d.csv", "name,demand\nnorth,6\nsouth,10\n"),
    )
    assert (read.row_labels, read.column_labels) == (["ann", "bob"], ["north", "south"])
    assert tutte.transport(read.costs, read.supply, read.demand).plan().tolist() == [[4, 0], [2, 3]]
    listed = tutte.read_costs(
        file("l.csv", "a,b,c\nx,p,3\ny,p,1\ny,q,2\n"), row_column="a", column_column="b", cost_column="c"
    )
    assert tutte.assign(listed.costs).cost == 5


def test_items_sets_and_tables(file):
    items = tutte.read_items(file("i.csv", "name,profit,weight\ntent,1.25,2.5\npot,3,1\n"))
    assert (items.profits.tolist(), items.profit_decimals, items.names) == ([125, 300], 2, ["tent", "pot"])
    assert tutte.read_items(file("i.txt", "2 7\n5 3\n4 4\n"), format="pisinger").capacity == 7
    sets = tutte.read_sets(file("s.csv", "frame,x,y\n1,0,0\n1,9,9\n2,9,8\n"))
    assert tutte.multi_assign(tutte.MultiCosts.euclidean(sets.values, sets.sizes, 2)).groups.tolist() == [
        [0, -1],
        [1, 0],
    ]
    assert tutte.read_table(file("t.csv", "zip;n\n01067;1\n")).to_pylist() == [{"zip": "01067", "n": "1"}]
