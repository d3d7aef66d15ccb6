"""What NetworkX is told of the back end.

It reads this whenever it is imported, so this imports nothing of Tutte's.
"""

from typing import Any

_FUNCTIONS = """
    all_pairs_bellman_ford_path_length all_pairs_dijkstra all_pairs_dijkstra_path
    all_pairs_dijkstra_path_length all_pairs_shortest_path all_pairs_shortest_path_length ancestors
    astar_path astar_path_length average_clustering bellman_ford_path bellman_ford_path_length
    betweenness_centrality closeness_centrality clustering connected_components core_number
    degree_centrality descendants dijkstra_path dijkstra_path_length eigenvector_centrality has_path hits
    hopcroft_karp_matching in_degree_centrality is_connected is_strongly_connected is_weakly_connected
    katz_centrality leiden_communities maximum_spanning_edges maximum_spanning_tree minimum_spanning_edges
    minimum_spanning_tree minimum_weight_full_matching modularity multi_source_dijkstra
    multi_source_dijkstra_path multi_source_dijkstra_path_length negative_edge_cycle
    node_connected_component number_connected_components number_strongly_connected_components
    number_weakly_connected_components out_degree_centrality pagerank shortest_path shortest_path_length
    single_source_bellman_ford single_source_bellman_ford_path single_source_bellman_ford_path_length
    single_source_dijkstra single_source_dijkstra_path single_source_dijkstra_path_length
    single_source_shortest_path single_source_shortest_path_length single_target_shortest_path
    single_target_shortest_path_length strongly_connected_components transitivity triangles
    weakly_connected_components
"""


def backend_info() -> dict[str, Any]:
    return {
        "backend_name": "tutte",
        "project": "tutte",
        "package": "tutte",
        "short_summary": "Graph algorithms on any GPU, and on all cores of the CPU.",
        "functions": {name: {} for name in _FUNCTIONS.split()},
    }
