"""The Changes page."""

import msgspec
from mock_chat import MockChat
from playwright.sync_api import expect
from server.pages import card, go, press, told

from jizhu.changes import change, record


def learn(space, old, new, quote):
    with change(space.memory.workspace, f"Replaced {old} with {new}", by="learning", quote=quote):
        space.memory.workspace.edit("MEMORY.md", lambda page: page.set_text(page.text.replace(old, new)))


def test_a_change_shows_its_cause_and_diff_and_is_undone_by_keyboard(visit, api, shop):
    shop.memory.task_add("Order boxes")
    before = shop.files()
    page = visit(api)
    expect(card(page, "Latest changes")).to_contain_text("Order boxes")
    learn(shop, "5433", "6432", "<b>不对</b>，端口是 6432")
    expect(card(page, "Latest changes").locator("blockquote")).to_have_text("<b>不对</b>，端口是 6432")

    page.get_by_role("link", name="All changes").press("Enter")
    row = page.locator(".change").first
    expect(row.locator("del")).to_contain_text("5433")
    expect(row.locator("ins")).to_contain_text("6432")
    button = row.get_by_role("button", name="Undo")
    for _ in range(20):
        if not button.evaluate("button => button === document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(row.get_by_text("Undone")).to_be_focused()
    page.keyboard.press("Enter")  # this must not reach the change below
    go(page, "changes?by=learning")
    expect(page.locator(".change")).to_have_count(1)
    assert shop.files() == before


def test_the_page_follows_learning_from_the_backlog_to_a_refusal_and_an_undo(visit, api, shop):
    said = "我对花生过敏，订餐别点"
    learned = {"op": "add", "from": "m1", "quote": said, "text": "主人对花生过敏", "stands": True}
    invented = {"op": "add", "from": "m1", "quote": "样品都走空运", "text": "样品一律空运", "kind": "rule"}
    with MockChat() as chat:
        chat.reply = lambda _, material: {"edits": [learned, invented] * (said in material)}
        endpoint = f'[models.chat]\nurl = "{chat.url}"\nmodel = "mock"\n'
        shop.settings(
            f"{shop.read('jizhu.toml')}{endpoint}[learning]\nenabled = true\ndaily_tokens = 90000\n"
        )
        page = visit(api, "changes")
        shop.memory.turn(said, recall=False)
        expect(card(page, "Learning")).to_contain_text("1 message")
        before, result = shop.read("MEMORY.md"), shop.memory.learn()
    expect(card(page, "Learning")).to_contain_text("0 messages")
    expect(card(page, "Learning")).to_contain_text(f"{shop.json('status')['learning']['spent']:,} / 90,000")
    page.get_by_text("Refused edits (1)").click()
    expect(page.locator(".refusal", has_text="样品一律空运")).to_contain_text(result.refused[0].why)
    row = page.locator(".change", has_text="主人对花生过敏")
    expect(row.locator("blockquote")).to_have_text(said)
    assert "主人对花生过敏" in shop.read("MEMORY.md")
    row.get_by_role("button", name="Undo").click()
    told(page, "Undone")
    assert shop.read("MEMORY.md") == before


def test_an_undo_that_would_lose_a_later_edit_is_refused_on_a_phone(visit, api, shop):
    learn(shop, "5433", "6432", "端口是 6432")
    learn(shop, "6432", "7000" + "0" * 300, "改成 " + "7" * 300)
    before = shop.files()
    page = visit(api, "changes", viewport={"width": 360, "height": 740}, has_touch=True)
    page.get_by_role("button", name="Undo: Replaced 5433").tap()
    told(page, "Undo the later change first")
    assert shop.files() == before
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "Close")
    for name in ("Undo: Replaced 6432", "Undo: Replaced 5433"):
        page.get_by_role("button", name=name).tap()
    expect(page.locator(".change.undone")).to_have_count(2)
    assert "端口 5433" in shop.read("MEMORY.md")


def test_undoing_many_files_asks_first(visit, serve, plain_space):
    before = plain_space.files()
    plain_space.memory.init(lang="en")
    page = visit(serve(plain_space), "changes")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("It touches")
    assert plain_space.exists("SOUL.md")
    press(page.get_by_role("dialog"), "Undo")
    told(page, "Undone")
    assert plain_space.files() == before


def test_ten_thousand_changes_are_read_and_drawn_a_page_at_a_time(visit, api, shop, monkeypatch):
    shop.memory.task_add("Order boxes")
    file, made = next(record.records(shop.memory.workspace))
    for number in range(9_999):
        copy = msgspec.structs.replace(made, id=f"{number:08x}", summary=f"Lot {number}.")
        file.with_name(f"{number:016x}-{copy.id}").write_bytes(msgspec.msgpack.encode(copy))
    opened, read = set(), record.read
    monkeypatch.setattr(record, "read", lambda file: opened.add(file) or read(file))
    page = visit(api, "changes")
    expect(page.locator(".change")).to_have_count(30)
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".change .text").first).to_have_text("Lot 9969.")
    expect(page.locator(".change")).to_have_count(30)
    assert len(opened) < 100
    page.get_by_role("searchbox").fill("lot 4321")
    page.keyboard.press("Enter")
    expect(page.locator(".change .text")).to_have_text(["Lot 4321."])
