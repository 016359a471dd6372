from . import audience as audience
from . import histories as histories
from . import live as live
