import shutil

import pytest


@pytest.fixture(scope="package")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page from a file, as a user does. It may raise no error, and fetch nothing."""
    page, problems, path = browser.new_page(offline=True), [], tmp_path / "shown.html"
    page.set_default_timeout(10_000)
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or problems.append(r.url))

    def run(html):
        path.write_text(html, "utf-8")
        page.goto(path.as_uri())
        return page

    yield run
    page.close()
    assert not problems
