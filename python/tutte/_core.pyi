"""The extension module, from `crates/tutte-python`.

An `object` is an array or a description, as `Call.send` makes it.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, Self, TypeAlias, final

from numpy.typing import NDArray

_Fields: TypeAlias = dict[str, Any]
_Path: TypeAlias = str | PathLike[str]
_Columns: TypeAlias = Sequence[str | None]

__version__: str

@final
class Device:
    @staticmethod
    def open(name: str) -> Device: ...
    @property
    def id(self) -> str: ...
    @property
    def has_f64(self) -> bool: ...
    def memory_use(self) -> tuple[int, int]: ...
    def release_memory(self) -> object: ...

@final
class Work:
    def __new__(cls, kind: str, sizes: Sequence[int]) -> Self: ...
    def repays_a_gpu(self) -> bool: ...
    def device(self, needs_f64: bool) -> Device: ...

@final
class Call:
    def __new__(
        cls,
        device: Device,
        to_host: bool = True,
        time_limit: float | None = None,
        memory_budget: int | None = None,
        progress: Callable[[float, int], object] | None = None,
    ) -> Self: ...

@final
class Lent:
    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

@final
class Stream:
    def advance(self, call: Call) -> _Fields: ...

@final
class Batch:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

@final
class Grid:
    @staticmethod
    def from_costs(call: Call, costs: object, diagonals: bool) -> Grid: ...

@final
class Graph:
    @staticmethod
    def from_edges(
        call: Call, edges: object, weights: object, vertices: int | None, numbers: object
    ) -> Graph: ...
    @staticmethod
    def from_ids(call: Call, edges: object, weights: object) -> _Fields: ...
    @staticmethod
    def from_csr(call: Call, offsets: object, targets: object, weights: object) -> Graph: ...
    @staticmethod
    def from_adjacency(call: Call, matrix: object) -> Graph: ...
    @property
    def vertex_count(self) -> int: ...
    @property
    def edge_count(self) -> int: ...
    @property
    def is_weighted(self) -> bool: ...
    @property
    def is_signed(self) -> bool: ...
    def array(self, call: Call, name: str) -> Any: ...
    def is_undirected(self, call: Call) -> bool: ...
    def transpose(self, call: Call) -> Graph: ...
    def undirected(self, call: Call) -> Graph: ...
    def simple(self, call: Call, parallels: str) -> Graph: ...
    def with_weights(self, call: Call, weights: object) -> Graph: ...
    def subgraph(self, call: Call, mask: object) -> Graph: ...
    def edge_subgraph(self, call: Call, mask: object) -> Graph: ...
    def with_edges(self, call: Call, edges: object, weights: object, vertices: int | None) -> Graph: ...
    def without_edges(self, call: Call, edges: object) -> Graph | tuple[int, int]: ...

def find_devices(backend: str | None) -> list[_Fields]: ...
def panic_in_a_call(call: Call, is_brief: bool) -> object: ...
def pagerank(
    call: Call,
    graph: Graph,
    damping: float,
    tolerance: float,
    max_iterations: int,
    iterations: int | None,
    personalization: object,
    warm_start: object,
    in_f64: bool | None,
) -> _Fields: ...
def local_pagerank(
    call: Call,
    graph: Graph,
    vertices: object,
    relative_error: float,
    confidence: float,
    damping: float,
    personalization: object,
    method: str | None,
    seed: int,
) -> _Fields: ...
def pagerank_batch(
    call: Call,
    graph: Graph,
    seeds: object,
    weights: object,
    top: int | None,
    damping: float,
    tolerance: float,
    max_iterations: int,
) -> _Fields: ...
def distances(
    call: Call,
    graph: Graph,
    sources: object,
    max_distance: float | None,
    reversed: bool,
    predecessors: bool,
    method: str | None,
    dtype: str | None,
) -> _Fields: ...
def signed_distances(call: Call, graph: Graph, sources: object, dtype: str | None) -> _Fields: ...
def routes(
    call: Call,
    network: Graph | Grid,
    pairs: object,
    paths: bool,
    max_distance: float | None,
    coordinates: object,
    are_lon_lat: bool,
    estimates: object,
    method: str | None,
    dtype: str | None,
) -> _Fields: ...
def distance_matrix(
    call: Call,
    network: Graph | Grid,
    sources: object,
    targets: object,
    max_distance: float | None,
    method: str | None,
    dtype: str | None,
) -> _Fields: ...
def components(call: Call, graph: Graph, strong: bool) -> _Fields: ...
def cores(call: Call, graph: Graph) -> _Fields: ...
def clustering(call: Call, graph: Graph) -> _Fields: ...
def spanning_forest(call: Call, graph: Graph, maximum: bool) -> _Fields: ...
def degree_centrality(call: Call, graph: Graph, kind: str) -> Any: ...
def path_centrality(
    call: Call, graph: Graph, is_betweenness: bool, samples: int | None, sources: object, seed: int
) -> _Fields: ...
def spectral_centrality(
    call: Call, graph: Graph, kind: str, alpha: float, tolerance: float, max_iterations: int
) -> _Fields: ...
def leiden(call: Call, graph: Graph, resolution: float, seed: int, max_iterations: int) -> _Fields: ...
def label_propagation(call: Call, graph: Graph, max_iterations: int) -> _Fields: ...
def modularity(call: Call, graph: Graph, labels: object, resolution: float) -> float: ...
def named_pattern(name: str, vertices: int) -> list[tuple[int, int]]: ...
def matches(
    call: Call,
    graph: Graph,
    pattern: object,
    answer: str,
    vertex_labels: object,
    edge_labels: object,
    induced: bool,
    distinct: bool,
    limit: int | None,
) -> Any: ...
def assign(
    call: Call, costs: object, question: object, saturate: bool, warm_start: object, method: str | None
) -> _Fields: ...
def assigned_pairs(call: Call, costs: object, maximize: bool) -> list[NDArray[Any]] | None: ...
def best_assignments(call: Call, costs: object, count: int, question: object) -> _Fields: ...
def bipartite_matching(call: Call, pairs: object, shape: Sequence[int]) -> _Fields: ...
def transport(
    call: Call, costs: object, supply: object, demand: object, maximize: bool, saturate: bool
) -> _Fields: ...
def multi_assign(
    call: Call,
    problem: object,
    gap: float,
    bound: str | None,
    rounds: int | None,
    restarts: int | None,
    seed: int,
    also_on: Sequence[Device],
) -> _Fields: ...
def knapsack(
    call: Call, profits: object, weights: object, capacity: int, quantities: object, method: str | None
) -> _Fields: ...
def knapsack_batch(call: Call, profits: object, weights: object, capacities: object) -> _Fields: ...
def best_profits(call: Call, profits: object, weights: object, capacity: int) -> _Fields: ...
def subset_sum(call: Call, numbers: object, target: int, method: str | None) -> _Fields: ...
def join(call: Call, question: object) -> _Fields: ...
def count_join(call: Call, question: object) -> _Fields: ...
def stream_join(call: Call, question: object, piece_rows: int | None) -> Stream: ...
def frame_edges(frame: object) -> _Fields: ...
def frame_keys(left: object, right: object) -> list[Any]: ...
def read_table(path: _Path, keep_empty_rows: bool | None, table: _Fields) -> _Fields: ...
def read_graph(
    path: _Path,
    columns: _Columns,
    undirected: bool,
    unweighted: bool,
    negative_weights: bool,
    infinite: str,
    table: _Fields,
) -> _Fields: ...
def read_map(path: _Path) -> NDArray[Any]: ...
def read_places(path: _Path, what: str, names: Sequence[str], table: _Fields) -> _Fields: ...
def read_costs(
    path: _Path,
    columns: _Columns,
    labels: Sequence[bool] | None,
    maximize: bool,
    amounts: object,
    table: _Fields,
) -> _Fields: ...
def read_items(path: _Path, columns: _Columns, table: _Fields) -> _Fields: ...
def read_sets(
    path: _Path,
    points: bool,
    set_column: str | None,
    label_column: str | None,
    coordinate_columns: Sequence[str],
    table: _Fields,
) -> _Fields: ...
