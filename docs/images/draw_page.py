"""Take the picture of `neorec serve`'s page: python docs/images/draw_page.py

Run `neorec demo` and `neorec serve` first. It needs `chromium` on PATH.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from neorec.web import key


def show_viewer(page: Page, url: str) -> None:
    page.goto(url)
    for label, text in (("Key", key.current()), ("User id", "42")):
        page.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")
        page.locator("#similar li").first.wait_for()
        page.locator("#methods li").first.wait_for()
    page.get_by_label("User id").blur()
    page.wait_for_timeout(2000)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        size = {"width": 1400, "height": 900}
        page = browser.new_page(viewport=size, device_scale_factor=1.25, color_scheme="dark")
        show_viewer(page, sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8000/")
        top = {"x": 0, "y": 0} | size | {"height": page.locator("#compare").bounding_box()["y"] - 2}
        page.screenshot(path=Path(__file__).with_name("page.png"), full_page=True, clip=top)
