"""Draw the manual's pictures: `neorec demo`, then `python -m docs.images.draw`.

All show generated data. Those of web pages need `chromium` on PATH.
"""

import shutil
from pathlib import Path

from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from playwright.sync_api import Page, ViewportSize, sync_playwright
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import neorec
from neorec import analysis
from neorec.database import tour
from neorec.localdb import Server
from tests.chromium import FLAGS, run_in_browser

HERE = Path(__file__).parent
COLOURS = ListedColormap(["#4c78a8", "#f2a516"])
COLUMNS = {80: "#D95F02", 370: "#2C6FBB", 630: "#BFE3C6"}  # where to drag user, movies and genres
DRAG = """(node, [x, y]) => {
    const box = node.getBoundingClientRect();
    const send = (type, clientX, clientY) =>
        node.dispatchEvent(new MouseEvent(type, { clientX, clientY, view: window, bubbles: true }));
    send("mousedown", box.x + box.width / 2, box.y + box.height / 2);
    send("mousemove", x, y);
    send("mouseup", x, y);
}"""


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


def draw_map(page: Page, file: Path) -> None:
    page.set_content(analysis.movie_map(neorec.read("demo"), user="1"))
    page.screenshot(path=file)


def draw_browser(page: Page, file: Path) -> None:
    result = run_in_browser(page, Server().start(), tour.find("05-why-paths").pasteable)
    page.wait_for_timeout(5000)  # for the nodes to settle
    frame = result.bounding_box()
    assert frame
    for left, colour in COLUMNS.items():
        nodes = result.locator(f"g.node:has(circle[fill='{colour}'])").all()
        for row, node in enumerate(nodes):
            top = frame["height"] * (row + 0.5) / len(nodes)
            node.evaluate(DRAG, [frame["x"] + left, frame["y"] + top])
    page.wait_for_timeout(1000)
    result.screenshot(path=file)


if __name__ == "__main__":
    draw_shapes(HERE / "rings-and-moons.png")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        size: ViewportSize = {"width": 1100, "height": 700}
        draw_map(browser.new_page(viewport=size), HERE / "map.png")
        draw_browser(browser.new_page(viewport=size), HERE / "browser.png")
