"""How good are the lists? Splits, ranking metrics, comparison of methods and tuning."""

from neorec.evaluation.comparison import evaluate
from neorec.evaluation.metrics import Measurement, measure
from neorec.evaluation.report import html_report
from neorec.evaluation.splits import Fold, folds_of
from neorec.evaluation.tuning import Tuning, tune

__all__ = [
    "Fold",
    "Measurement",
    "Tuning",
    "evaluate",
    "folds_of",
    "html_report",
    "measure",
    "tune",
]
