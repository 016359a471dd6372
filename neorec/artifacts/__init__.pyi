from . import saving as saving
from . import store as store
