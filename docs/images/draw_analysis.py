"""Draw the pictures in docs/analysis.md: python docs/images/draw_analysis.py

Both show generated data. The map needs `chromium` on PATH.
"""

import shutil
from pathlib import Path

from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import neorec
from neorec import analysis

HERE = Path(__file__).parent
COLOURS = ListedColormap(["#4c78a8", "#f2a516"])


def draw_shapes(file: Path) -> None:
    shapes = (
        make_circles(400, factor=0.5, noise=0.05, random_state=0),
        make_moons(400, noise=0.06, random_state=0),
    )
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    panels = iter(figure.subplots(1, 4))
    for points, truth in shapes:
        members = analysis.clusters(analysis.neighbour_graph(points), 2).members
        for name, found in (
            ("Plain k-means", KMeans(2, random_state=0).fit_predict(points)),
            ("Commute-time k-means", members["cluster"].to_numpy(int)),
        ):
            panel = next(panels)
            panel.scatter(*points.T, c=found, s=7, cmap=COLOURS)
            index = adjusted_rand_score(truth, found)
            panel.set_title(f"{name}\nadjusted Rand index {index:z.2f}", fontsize=10)
            panel.set_axis_off()
    figure.savefig(file, dpi=100)


def draw_map(file: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 700})
        page.set_content(analysis.movie_map(neorec.read("demo"), user="1"))
        page.screenshot(path=file)


if __name__ == "__main__":
    draw_shapes(HERE / "rings-and-moons.png")
    draw_map(HERE / "map.png")
