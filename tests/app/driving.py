"""Running the workbench, and doing in its page what a user does."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from dsep.app.server import Workbench
from dsep.app.store import store_for

LAPTOP, TABLET = (1366, 720), (820, 1120)
PATIENCE_MS = 60_000


@contextmanager
def serving(study, port=0):
    workbench = Workbench(store_for(study), port)
    thread = threading.Thread(target=workbench.run)
    thread.start()
    try:
        yield workbench
    finally:
        workbench.stop()
        thread.join()


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def hosting(folder):
    """The address of a plain web server for `folder`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def visiting(browser, *, size=LAPTOP, touch=False):
    """A function that opens tabs of one browser profile.

    No tab may raise an error, open a dialog, or ask anything of another host.
    """
    viewport, faults = dict(zip(("width", "height"), size, strict=True)), []
    with browser.new_context(viewport=viewport, has_touch=touch) as profile:
        profile.set_default_timeout(PATIENCE_MS)

        def requested(request):
            if not request.url.startswith(("http://127.0.0.1:", "blob:")):
                faults.append(f"asked for {request.url}")

        def logged(line):
            if line.type == "error" and "Failed to load resource" not in line.text:
                faults.append(line.text)

        def asked(dialog):
            if dialog.type != "beforeunload":
                faults.append(dialog.message)
            dialog.accept()

        def open_tab(address):
            page = profile.new_page()
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("console", logged)
            page.on("dialog", asked)
            page.goto(address)
            return Tab(page).settle()

        profile.on("request", requested)
        yield open_tab
        assert faults == [], faults


class Tab:
    """The workbench in one tab. Each action waits until the page has caught up with it."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        busy = "[aria-busy=true], .status:text('Saving')"
        self.page.locator(f"#app:has(main):not(:has({busy}))").wait_for()
        return self

    def reload(self):
        self.page.reload()
        return self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        named = self.page.locator("label").filter(has=self.page.get_by_text(label, exact=True))
        fields = self.page.locator("input, select, textarea")
        return self.page.get_by_label(label, exact=True).or_(named.locator(fields)).and_(fields)

    def node(self, name):
        return self.page.locator(f".node[data-node={json.dumps(name)}]")

    def press(self, name):
        self.button(name).last.click()
        return self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def fill(self, label, text):
        self.field(label).fill(text)
        self.field(label).blur()
        return self.settle()

    def choose(self, label, option):
        self.field(label).select_option(label=option)
        return self.settle()

    def tick(self, label):
        self.field(label).click()
        return self.settle()

    def select(self, name):
        self.node(name).locator(".body").click(force=True)
        return self.settle()

    def name(self, name):
        """Type the name that the drawing is asking for."""
        self.field("Name of the node").fill(name)
        self.keys("Enter")

    def middle(self, name):
        box = self.node(name).locator(".body").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, end):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=3)
        mouse.up()
        return self.settle()

    def pull(self, name, end):
        """Drag from a node's handle."""
        self.page.mouse.move(*self.middle(name))
        box = self.node(name).locator(".handle .reach").bounding_box()
        return self.drag((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), end)

    def download(self, name):
        with self.page.expect_download() as download:
            self.button(name).last.click()
        return download.value.path().read_bytes()

    def text(self, selector):
        return " ".join(self.page.locator(selector).first.inner_text().split())

    def ranking(self):
        """Each clue's title, learning and cost, as shown."""
        parts = (self.page.locator(f".clue .{part}") for part in ("title", "learning", "cost"))
        return list(zip(*(part.all_inner_texts() for part in parts), strict=True))

    def source(self):
        self.press("Study file")
        return self.field("The study's text").input_value()
