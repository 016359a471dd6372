"""Models of format version 1, which named Python classes and held their data inside."""

from pathlib import Path
from typing import Any

from neorec import progress
from neorec.artifacts.tree import Reader
from neorec.methods.shared import Shared
from neorec.recommenders.fitted import FittedModel

CHANGED = ("blend",)  # Today's method is another, so it is refitted on the data that was saved.
UNLEARNED = ("knn", "cosine", "dijkstra")  # These saved nothing but the data.

METHODS = {
    "Blend": "blend",
    "Bpr": "bpr",
    "CaBpr": "ca-bpr",
    "Commute": "commute",
    "CosLPlus": "cos-lplus",
    "Cosine": "cosine",
    "Dijkstra": "dijkstra",
    "Ease": "ease",
    "Katz": "katz",
    "Knn": "knn",
    "LPlus": "lplus",
    "OneWay": "one-way",
    "PcaCommute": "pca-commute",
    "Popular": "popular",
    "Return": "return",
    "Rp3Beta": "rp3beta",
}
# Each class's stored name today, and the fields that it still has.
REGRESSION = "resolvent user_weight before after identity"
FACTORS = "user_factors movie_factors bias rated"
TYPES = {
    "Cholesky": ("cholesky", "blocks inverses"),
    "ConjugateGradients": ("conjugate gradients", "laplacian"),
    "ContentModel": ("content factors", f"{FACTORS} vocabulary user_mapping"),
    "Dataset": ("dataset", "users movies user_table movie_table links options"),
    "EmbeddingModel": ("embedding", "points squares component"),
    "FactorModel": ("factors", FACTORS),
    "GraphOptions": ("graph options", "genres weight min_rating"),
    "Ids": ("ids", "kind index"),
    "KatzModel": ("path counts", REGRESSION),
    "Laplacian": ("laplacian", "cross inner kept_first component"),
    "Links": ("links", "names matrix"),
    "PopularModel": ("popularity", "counts"),
    "Pseudoinverse": ("pseudoinverse", "laplacian solver by_degree"),
    "Ratings": ("events", "offsets movie rating timestamp"),
    "Resolvent": ("resolvent", "sign inverse factor"),
    "ResolventModel": ("regression", REGRESSION),
    "SparseModel": ("sparse product", "matrix"),
    "WalkModel": ("walk", "method inverse user_terms movie_terms facts"),
}


def migrate(folder: Path, manifest: dict[str, Any]) -> FittedModel:
    """The model of a version 1 folder, which is only read."""
    old, reader = _Manifest(manifest["objects"]), Reader(folder, {})

    def read(reference: Any) -> Any:
        return reader.read(old.translated(reference), "")

    root, variety = manifest["model"], 0.0
    if "plain" in old.parts(root):
        root, variety = old.parts(root)["plain"], old.parts(root)["variety"]
    method, data = read(old.parts(root)["method"]), old.parts(root)["data"]
    origin = old.parts(data)["origin"]  # the training set, if the users were folded in
    training, newcomers = read(origin or data), read(data) if origin else None
    if method.name in CHANGED:
        progress.log.warning(
            f"{method.name} has changed since this model was saved, so it is being refitted on "
            "the data that it holds. Its scores will differ from those stored then."
        )
    refitted = method.name in CHANGED + UNLEARNED
    model = method.fit(training, Shared(training)) if refitted else read(root)
    return FittedModel(model, training, method.name, method, newcomers, variety=variety)


class _Manifest:
    """A numbered list of objects, which refer to each other as `{"object": number}`."""

    def __init__(self, objects: list[dict[str, Any]]) -> None:
        self.objects = objects

    def parts(self, reference: dict[str, int]) -> dict[str, Any]:
        return self.objects[reference["object"]]["parts"]

    def translated(self, value: Any) -> Any:
        """The same value as today's format writes it."""
        if isinstance(value, list):
            return list(map(self.translated, value))
        if not isinstance(value, dict) or "object" not in value:
            return value
        number = int(value["object"])
        kind = self.objects[number]["type"].rpartition(":")[2]
        if kind in ("array", "index", "table"):
            return {"type": kind, "file": f"{number}.{'npy' if kind == 'array' else 'arrow'}"}
        parts = self.parts(value)
        if kind in METHODS:
            kind = f"method {METHODS[kind]}"
        elif kind not in ("sparse", "mapping"):
            kept = {name: parts[name] for name in TYPES[kind][1].split()}
            kind, parts = TYPES[kind][0], kept | self._added(kind, parts)
        return {"type": kind, "parts": {name: self.translated(x) for name, x in parts.items()}}

    def _added(self, kind: str, parts: dict[str, Any]) -> dict[str, Any]:
        """The fields that were renamed, or that a model used to read from its method."""
        if kind == "Dataset":
            return {"events": parts["ratings"]}
        if kind == "Ratings":  # `scale` was the top of the stars, or null
            top = parts["scale"]
            scale = {"meaning": "stars", "low": 0.0, "high": top} if top else {}
            return {"scale": {"type": "scale", "parts": scale}}
        if kind not in ("FactorModel", "ContentModel"):
            return {}
        method = self.parts(parts["method"])
        added = {name: method[name] for name in ("regularization", "seed")}
        if kind == "ContentModel":
            added["content_weight"] = method["content_weight"] if method["user_content"] else None
        return added
