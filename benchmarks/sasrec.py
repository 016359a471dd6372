"""RecTools' SASRec with the softmax loss, trained for so many seconds. `transformer.py` runs this.

    python benchmarks/sasrec.py TRAIN.csv FOLDER SECONDS

After each epoch at which the time has grown by half, and after the last, every user's top 10 goes
to FOLDER/SECONDS-EPOCHS.csv. Only training is timed. RecTools needs NumPy 1, and neorec NumPy 2,
so this file has an environment of its own: `pip install -r benchmarks/sasrec-requirements.txt`.
"""

import logging
import sys
import time
import warnings
from pathlib import Path

import pandas as pd
import pytorch_lightning as lightning
from rectools.dataset import Dataset
from rectools.models import SASRecModel

SETTINGS = {"n_factors": 64, "n_blocks": 2, "n_heads": 2, "dropout_rate": 0.1}
TRAINING = {"session_max_len": 100, "batch_size": 32, "lr": 0.002, "loss": "softmax"}


def trainer() -> lightning.Trainer:
    quiet = {"enable_progress_bar": False, "enable_model_summary": False, "logger": False}
    return lightning.Trainer(accelerator="cpu", max_epochs=1, enable_checkpointing=False, **quiet)


def main(train: Path, folder: Path, budget: float) -> None:
    events = pd.read_csv(train).assign(weight=1.0)
    dataset = Dataset.construct(events.assign(datetime=pd.to_datetime(events["time"], unit="s")))
    lightning.seed_everything(0, verbose=False)
    model = SASRecModel(**SETTINGS, **TRAINING, get_trainer_func=trainer)
    seconds, epochs, written = 0.0, 0, 0.0
    while seconds < budget:
        started = time.perf_counter()
        model.fit_partial(dataset, min_epochs=1, max_epochs=1)
        seconds, epochs = seconds + time.perf_counter() - started, epochs + 1
        if seconds >= min(1.5 * written, budget):
            lists = model.recommend(events["user_id"].unique(), dataset, 10, filter_viewed=True)
            lists.to_csv(folder / f"{seconds:.0f}-{epochs}.csv", index=False)
            written = seconds


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
