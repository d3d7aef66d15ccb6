"""The NetworkX back end "tutte".

Each function has the signature and the answers of NetworkX's, in the types that NetworkX gives. One that
cannot do just what is asked raises `NotImplementedError`, which is how a back end declines.
"""

from . import centrality, matching, paths, structure
from .graph import convert_from_nx, convert_to_nx, on_current_graphs  # noqa: F401

globals().update(
    (name, on_current_graphs(getattr(module, name)))
    for module in (centrality, matching, paths, structure)
    for name in module.__all__
)
