"""Working the dashboard as its owner does."""

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, place):
    """Returns once the place is drawn in full."""
    page.evaluate("place => { document.querySelector('h1')?.remove(); location.hash = place }", f"#/{place}")
    expect(page.locator("main > header h1")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def told(page, words):
    """The outcome of an action, once it says this."""
    expect(page.locator(".toasts")).to_contain_text(words)
    return page.locator(".toasts")


def undo(page):
    press(page.locator(".toasts"), "Undo")
    told(page, "Undone")


def hold_still(page):
    """The page hears of no more changes, as in the moment before it next asks."""
    expect(page.locator("main > header h1")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    page.wait_for_load_state("networkidle")


def click_twice(page, control, pause):
    """At one spot, whatever has come to lie there. With no pause it is a double click."""
    control.hover()
    if not pause:
        control.dblclick()
        return
    # From inside the page, so that the second click follows the redraw at once on a busy machine too.
    control.evaluate(
        """control => new Promise((done) => {
          const { x, y, width, height } = control.getBoundingClientRect();
          const watcher = new MutationObserver(() => {
            if (control.isConnected) return;
            watcher.disconnect();
            const next = document.elementFromPoint(x + width / 2, y + height / 2);
            next.click();
            done();
          });
          watcher.observe(document.body, { childList: true, subtree: true });
          control.click();
        })"""
    )
