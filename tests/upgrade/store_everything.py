"""Run by the released neorec: stores all that a user can, and what it answered then."""

import json
from pathlib import Path

from neorec.server import Server  # which only the release has

import neorec
from neorec.methods import METHODS, create

Path("neorec.toml").write_text('[graph]\nuser = "Viewer"\n\n[methods.bpr]\nfactors = 16\n')
data = neorec.read("demo")
newcomers = neorec.read(data.to_frame().query("user in ['7', '42']").iloc[::2])

models = {name: neorec.fit(name, data) for name in METHODS}
models["varied"] = models["lplus"].with_variety(0.5)
models["weighted"] = neorec.fit("dijkstra", data, weight=True, min_rating=3, genres=False)
for name in "commute", "ca-bpr", "knn", "ease":
    models[f"folded {name}"] = models[name].fold_in(newcomers)
for name, model in models.items():
    neorec.save_model(model, Path("models", name))
lists = {name: model.recommend(k=5).to_dict("list") for name, model in models.items()}
Path("lists.json").write_text(json.dumps(lists))

server = Server()
try:
    with neorec.connect() as graph:
        graph.load(data)
        graph.score(["blend", "lplus", create("bpr", factors=16)], top=5)
        answers = {name: graph.recommend("42", 5, name) for name in ("blend", "lplus", "bpr")}
    Path("answers.json").write_text(json.dumps(answers))
    server._start = lambda: None  # Spares the restart after the backup.
    server.backup(Path("backup.dump"))
finally:
    server.stop()
