from . import cluster as cluster
from . import load as load
from . import publish as publish
from . import refresh as refresh
from . import score as score
from . import status as status
from . import unscore as unscore
