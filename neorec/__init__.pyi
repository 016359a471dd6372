from . import analysis as analysis
from . import evaluation as evaluation
from . import methods as methods
from . import sources as sources
from .artifacts.saving import load_model as load_model
from .artifacts.saving import save_model as save_model
from .data.dataset import Dataset as Dataset
from .errors import InvalidInput as InvalidInput
from .errors import NeorecError as NeorecError
from .errors import NotFound as NotFound
from .errors import TooLarge as TooLarge
from .errors import Unavailable as Unavailable
from .evaluation import evaluate as evaluate
from .evaluation import tune as tune
from .graph import Graph as Graph
from .graph import connect as connect
from .recommenders.fitted import FittedModel as FittedModel
from .recommenders.fitting import fit as fit
from .recommenders.named import Recommender as Recommender
from .sources import read as read

__version__: str
