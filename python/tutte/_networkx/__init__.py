"""The NetworkX back end "tutte".

Each function has the signature and the answers of NetworkX's, in the types that NetworkX gives. One that
cannot do just what is asked raises `NotImplementedError`, which is how a back end declines.
"""

from .centrality import *  # noqa: F403
from .graph import convert_from_nx, convert_to_nx  # noqa: F401
from .matching import *  # noqa: F403
from .paths import *  # noqa: F403
from .structure import *  # noqa: F403
