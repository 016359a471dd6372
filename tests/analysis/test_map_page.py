"""The map's page, in Chromium with its default settings."""

import math
from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from neorec import analysis
from neorec.data import titles
from tests.datasets import planted_tastes

HOSTILE = "</script><img src=x onerror=document.title=1> Amélie $content <!--"
TITLES = [
    "Ransom (1996)",
    "Ran (1985)",
    "M*A*S*H (1970)",
    "M (1931)",
    "Schindler's List (1993)",
    "Matrix, The (1999)",
    HOSTILE,
    "Seven Samurai (1954)",
    "Seven (a.k.a. Se7en) (1995)",
    "Spider-Man (2002)",
    "Sabrina (1954)",
    "Sabrina (1995)",
    "Romeo & Juliet (1996)",
    "Dolce Vita, La (1960)",
    "千と千尋の神隠し (2001)",
]
RECOMMENDED = ["6", "9", "10", "14", "18", "22", "26", "30", "34", "38"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    data = planted_tastes()
    renamed = {f"Film {n}": title for n, title in enumerate(TITLES)}
    data = replace(data, movie_table=data.movie_table.replace(renamed))
    file = tmp_path_factory.mktemp("map") / "map.html"
    file.write_text(analysis.movie_map(data, user="2", recommended=RECOMMENDED, k=4), "utf-8")
    return file


@pytest.fixture
def page(page, file):
    requests, errors = set(), []
    page.on("request", lambda request: requests.add(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(file.as_uri())
    yield page
    assert page.title() == "Map of the movies"
    assert (requests, errors) == ({file.as_uri()}, [])


def picture(page):
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def mark_from_centre(page):
    return math.dist(centre(page.locator("#mark")), centre(page.locator("canvas")))


def choose(page, title):
    page.fill("#search", title)
    page.press("#search", "Enter")


def test_a_search_finds_what_the_command_line_finds(page):
    queries = "Ran|M|mash|schindlers list|the matrix|AMELIE|seven|se7en|spiderman|sabrina 1995"
    queries += "|Sabrina (1954)|romeo and juliet|la dolce vita|千と千尋の神隠し"
    for query in queries.split("|"):
        [wanted] = titles.matching(query, [(title, title, None) for title in TITLES])
        page.fill("#search", query)
        expect(page.locator("#matches button").first).to_have_text(wanted)


def test_the_chosen_movie_keeps_its_mark_and_lists_its_neighbours(page):
    choose(page, "Ran")
    x, y = centre(page.locator("canvas"))
    page.mouse.move(x - 300, 3)
    expect(page.locator("#tooltip")).to_be_hidden()
    expect(page.locator("#details b")).to_have_text("Ran (1985)")
    assert mark_from_centre(page) < 1
    page.mouse.move(x, y)
    expect(page.locator("#tooltip b")).to_have_text("Ran (1985)")

    neighbours = page.locator("#neighbours button")
    expect(neighbours).to_have_count(6)
    title = neighbours.first.text_content()
    neighbours.first.click()
    expect(page.locator("#details b")).to_have_text(title)

    page.set_viewport_size({"width": 390, "height": 750})
    expect(page.locator("canvas")).to_have_attribute("width", "390")
    expect(page.locator("#zoom")).to_have_text("4\N{MULTIPLICATION SIGN}")
    assert mark_from_centre(page) < 1


def test_keys_buttons_and_fingers_move_the_map_within_limits(page):
    def zoom():
        return float(page.locator("#zoom").text_content()[:-1])

    page.keyboard.press("Tab")
    expect(page.locator("canvas")).to_be_focused()
    page.keyboard.press("+")
    page.keyboard.press("Enter")
    before = centre(page.locator("#mark"))
    page.keyboard.press("ArrowLeft")
    assert centre(page.locator("#mark")) == pytest.approx((before[0] + 60, before[1]), abs=1)
    page.get_by_label("Zoom in").click()
    assert zoom() == 4
    for key, limit in ("+", 64), ("-", 1):
        for _ in range(8):
            page.press("canvas", key)
        assert zoom() == limit

    x, y = centre(page.locator("canvas"))
    screen = page.context.new_cdp_session(page)
    for event, gap in ("touchStart", 50), ("touchMove", 100), ("touchMove", 150), ("touchEnd", 0):
        fingers = [{"x": x + side * gap, "y": 20} for side in (-1, 1) if gap]
        screen.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": fingers})
    expect(page.locator("#zoom")).to_have_text("3\N{MULTIPLICATION SIGN}")
    page.mouse.move(x, y)
    page.mouse.wheel(0, -10_000)
    expect(page.locator("#zoom")).to_contain_text("64")


def test_show_all_and_going_back_leave_the_controls_and_the_colours_agreed(page):
    legend, whole = page.locator("#legend button"), picture(page)
    expect(legend).to_have_text(["Comedy", "Drama", "Horror", "Western"])
    legend.first.click()
    assert picture(page) != whole
    page.fill("#search", "film")
    page.get_by_label("Zoom in").click()
    page.get_by_text("Show all", exact=True).click()
    expect(legend.first).to_have_attribute("aria-pressed", "false")
    assert picture(page) == whole

    page.select_option("#colour", "cluster")
    expect(legend.first).to_contain_text("20 movies")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#legend")).to_contain_class(page.input_value("#colour"))


def test_each_badge_is_in_sight_and_names_its_own_movie(page):
    page.set_viewport_size({"width": 390, "height": 750})
    expect(page.locator("canvas")).to_have_attribute("width", "390")
    badges = page.locator("#badges button").all()
    assert min(math.dist(*pair) for pair in combinations(map(centre, badges), 2)) >= 22
    listed = page.locator("#recommended button").all_text_contents()
    assert listed[0] == f"1. {HOSTILE}"
    for badge, entry in zip(badges, listed, strict=True):
        page.mouse.move(*centre(badge))
        expect(page.locator("#tooltip b")).to_have_text(entry.partition(". ")[2])

    page.get_by_text("14 movies rated").click()
    page.locator("#watched button").last.click()
    expect(page.locator("#details")).to_contain_text("Rated by user 2")
    page.uncheck("#highlight")
    expect(page.locator("#badges button:visible")).to_have_count(0)
