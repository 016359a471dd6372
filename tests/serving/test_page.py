"""The page of `neorec serve`, in Chromium."""

import threading

import pytest
import uvicorn
from playwright.sync_api import expect

from neorec.web import server
from neorec.web.app import application

KEY = "a-key-for-these-tests"
MARKUP = "<img src=x onerror=alert(1)> & </script>"


@pytest.fixture
def opened(demo, page):
    """The page, once its key is in. It must ask nothing of another origin, and raise no error."""
    demo.session.run(
        "MATCH (m:Movie) WHERE m.movieId IN ['1', '2'] MERGE (u:User {userId: $id, scratch: true}) "
        "MERGE (new:Movie {movieId: $id, title: $id, scratch: true}) MERGE (u)-[:RATED]->(new) "
        "CREATE (u)-[:RATED {rating: 5}]->(m)",
        {"id": MARKUP},
    )
    expect.set_options(timeout=60_000)
    urls, errors = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    with server.listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        service = uvicorn.Server(uvicorn.Config(application(demo, KEY), log_config=None, ws="none"))
        thread = threading.Thread(target=service.run, args=([listener],))
        thread.start()
        try:
            page.goto(url)
            enter(page, "Key", "a wrong one")
            expect(page.get_by_role("alert")).to_have_text("That is not the key.")
            enter(page, "Key", KEY)
            yield page
        finally:
            page.close()
            service.should_exit = True
            thread.join()
    assert [x for x in urls if not x.startswith(url) or KEY in x] == errors == []


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def names(rows):
    return [row["title"].rpartition(" (")[0] for row in rows]


def test_a_user_by_keyboard(opened, demo):
    page, offers = opened, demo.recommend("42")
    enter(page, "User id", "42")
    expect(page.locator("#offers .name")).to_have_text(names(offers))
    expect(page.locator("#history li")).to_have_count(len(demo.export(["42"]).ratings))
    expect(page.locator("#offers path")).to_have_count(sum(len(row["because"]) for row in offers))
    expect(page.locator("#methods h3")).to_contain_text(["blend", "bpr", "lplus", "commute"])
    [run] = demo.session.run("MATCH (r:ScoreRun {method: 'bpr'}) RETURN r.quality AS quality")
    expect(page.locator("#methods .quality").nth(1)).to_contain_text(f"{run['quality']:.3f}")
    compared = page.locator("#methods article").nth(2).locator(".name")
    expect(compared).to_have_text(names(demo.recommend("42", 6, "lplus")))
    page.get_by_label("Variety").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#chosen .name")).to_have_text(names(offers)[1])
    expect(page.locator("#why .bar").first).to_be_visible()
    expect(page.locator("#similar .name")).to_have_text(names(demo.similar(offers[1]["movie"], 5)))
    enter(page, "Condition", "year<1970")
    expect(page.locator("#offers .name")).to_have_text(
        names(demo.recommend("42", where="year<1970"))
    )
    enter(page, "Condition", "colour=red")
    expect(page.get_by_role("alert")).to_contain_text("No movie has a property 'colour'")


def test_picked_films_and_markup_on_a_phone(opened, demo):
    page = opened
    page.set_viewport_size({"width": 360, "height": 720})
    enter(page, "User id", MARKUP)
    expect(page.locator("#list-heading")).to_contain_text(MARKUP)
    expect(page.locator("#history")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_label("Pick films").check()
    for words, title in (("toy story 2", "Toy Story 2"), ("NEMO", "Finding Nemo")):
        page.get_by_label("Find a film").fill(words)
        expect(page.locator("#found .name")).to_have_text([title])
        page.locator("#found button").click()
    expect(page.locator("#offers .name")).to_have_text(names(demo.recommend(liked=["4", "2"])))
    expect(page.locator("#why .bar").first).to_be_visible()
    assert page.locator("html").evaluate("html => html.scrollWidth") <= 360
