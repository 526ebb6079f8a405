"""The dashboard in real Chromium, with the files on disk as the judge."""

import json
import select
import socket

import pytest
from playwright.sync_api import expect
from server.pages import go, press

KB = "memory/shared/knowledge-base.json"
PLACES = [
    *("overview", "changes", "search?q=包邮", "agent", "agent?audience=group"),
    *("files", "tasks", "review", "usage"),
    *(f"knowledge?view={view}" for view in ("entries", "snippets", "entities", "versions")),
]


def test_a_search_leads_to_the_line_and_marks_the_old_version(visit, api, shop):
    shop.memory.remember("满 149 元包邮", core=True, replaces="MEMORY.md:10")
    page = visit(api)
    expect(page.get_by_role("meter")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("包邮")
    page.keyboard.press("Enter")
    current = page.locator(".hit").first
    expect(current.locator("mark")).to_have_text("包邮")
    expect(current.get_by_label("Why it ranked here")).to_contain_text("Words")
    expect(page.locator(".hit", has_text="199")).to_contain_text("Old version, ended Mar 11, 2026")
    current.get_by_role("link").click()
    expect(page.locator(".cited")).to_have_text(shop.line("MEMORY.md", 10).removeprefix("- "))

    page.go_back()
    page.get_by_role("link", name="Its versions").click()
    expect(page.locator(".timeline .text")).to_have_text(["满 149 元包邮", "满 199 元包邮，新疆和西藏除外"])
    go(page, "search?q=包邮&kind=lesson")
    expect(page.get_by_text("No record")).to_be_visible()


def test_a_note_is_edited_and_then_restored(visit, api, shop):
    original = shop.read("MEMORY.md")
    shop.memory.backup()
    page = visit(api, "files")
    page.get_by_role("link", name="MEMORY.md", exact=True).click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_role("textbox", name="MEMORY.md").fill(original.replace("5433", "6432"))
    go(page, "tasks")
    go(page, "files?path=MEMORY.md")  # the draft has waited
    page.get_by_role("textbox", name="MEMORY.md").press("Control+s")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert shop.read("MEMORY.md") == original.replace("5433", "6432")

    page.get_by_role("link", name="History").click()
    press(page, "Compare")
    expect(page.locator("dialog ins")).to_contain_text("5433")
    press(page, "Restore")
    expect(page.get_by_text("Restored", exact=True)).to_be_visible()
    assert shop.read("MEMORY.md") == original


def test_an_edit_conflict_shows_the_difference_and_loses_neither_side(visit, api, shop):
    page = visit(api, "files?path=MEMORY.md&view=edit")
    page.get_by_role("textbox", name="MEMORY.md").fill(shop.read("MEMORY.md").replace("20 kg", "25 kg"))
    shop.run("remember", "周末不发货", "--kind", "rule")
    agents = shop.read("MEMORY.md")
    expect(page.get_by_text("Someone else has changed this file")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_role("alert").locator("ins")).to_have_text("- 周末不发货")
    assert shop.read("MEMORY.md") == agents
    press(page, "Save")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert shop.read("MEMORY.md") == agents.replace("20 kg", "25 kg")


def test_a_task_is_ticked_by_keyboard_and_a_claim_is_settled(visit, api, shop):
    board = shop.read("active-tasks.md")
    page = visit(api, "tasks")
    page.get_by_role("checkbox", name="给明前龙井拍产品图").press("Space")
    expect(page.get_by_role("checkbox", name="写公众号文章")).to_be_focused()
    assert shop.read("active-tasks.md") == board.replace("[ ] 给明前", "[x] 给明前")
    press(page, "Undo")
    expect(page.get_by_role("checkbox", name="给明前龙井拍产品图")).not_to_be_checked()
    assert shop.read("active-tasks.md") == board

    shop.run("publish", "claim", "公众号", "白茶怎么存")  # it appears without a reload
    press(page, "It was published")
    press(page, "Mark as published")
    expect(page.get_by_text("Outcome unknown")).to_be_hidden()
    assert [claim.state for claim in shop.memory.publish_list().claims] == ["published"]


def test_contradictions_are_settled(visit, api, shop):
    rules = [
        "网店只在周二发布新版本",
        "网店只在周四发布新版本",
        "Always ship samples by air",
        "Never ship samples by air",
    ]
    shop.write("MEMORY.md", "## Rules\n" + "".join(f"- {rule}\n" for rule in rules))
    page = visit(api, "review")
    page.locator(".pair", has_text="by air").get_by_role("button", name="Both are fine").click()
    expect(page.locator(".pair", has_text="by air")).to_have_count(0)
    page.locator(".side-of-pair", has_text=rules[1]).get_by_role("button", name="Keep this one").click()
    expect(page.locator(".side-of-pair", has_text=rules[0])).to_have_count(0)
    assert shop.read("MEMORY.md") == "## Rules\n" + "".join(f"- {rule}\n" for rule in rules[1:])
    assert rules[0] in shop.read("memory/versions.jsonl")
    assert "dismissed" in shop.read("memory/reviews.jsonl")


def test_a_contradiction_is_explained_in_the_pages_language(visit, serve, shop, monkeypatch):
    monkeypatch.delenv("JIZHU_LANGUAGE")
    shop.write("MEMORY.md", "## 规则\n- 网店只在周二发布新版本\n- 网店只在周四发布新版本\n")
    page = visit(serve(shop), "review", locale="zh-CN")
    expect(page.locator(".pair", has_text="周四发布")).to_contain_text("不同：周二 / 周四。")


def test_each_audience_is_shown_its_own_context_and_a_trial_writes_nothing(visit, api, shop):
    before = shop.files()
    page = visit(api, "agent")
    expect(page.locator(".context")).to_contain_text("5433")
    page.get_by_role("textbox", name="A message").fill("记住：发票都寄到杭州")
    press(page, "Try it")
    expect(page.locator(".rows")).to_contain_text("发票都寄到杭州")
    page.get_by_role("link", name="In a group").click()
    expect(page.get_by_text("Nothing for the session state")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("5433")
    assert shop.files() == before


def test_a_long_list_is_drawn_a_page_at_a_time_and_an_entry_is_corrected(visit, api, shop):
    entries = [{"id": f"kb-{n}", "title": f"Lot {n}.", "content": "green"} for n in range(500)]
    shop.write(KB, json.dumps({"entries": entries}))
    page = visit(api, "knowledge")
    expect(page.locator(".rows > li")).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".rows > li")).to_have_count(150)
    page.get_by_role("searchbox").fill("lot 7.")
    press(page, "Edit Lot 7.")
    page.get_by_label("Content").fill("oolong")
    shop.memory.kb_edit("kb-7", project="spring")
    press(page, "Save")
    expect(page.locator(".rows > li")).to_contain_text(["oolong"])
    stored = json.loads(shop.read(KB))["entries"][7]
    assert (stored["content"], stored["project"]) == ("oolong", "spring")


def test_a_note_full_of_markup_stays_text_and_fetches_nothing(visit, api, shop):
    with socket.create_server(("127.0.0.1", 0)) as image_host:
        image = f"http://127.0.0.1:{image_host.getsockname()[1]}/a.png"
        markup = f'<script>window.ran=1</script><img src="{image}" onerror="window.ran=1">'
        links = f"![photo]({image}) [click](javascript:window.ran=1) [next](../bank/decisions.md)"
        shop.write("memory/page.md", f"# heron {markup}\n\n- heron {markup}\n\n{links}\n")
        shop.memory.task_add(f"heron {markup}")
        shop.memory.kb_add(title=markup, content=markup, tags=[markup])
        shop.memory.publish_claim("blog", markup)
        page = visit(api, "usage")
        for place in ("search?q=heron", "tasks", "knowledge", "agent", "files?path=memory/page.md"):
            go(page, place)
            expect(page.locator("main")).to_contain_text("<script>window.ran=1</script>")
            assert page.locator("main :is(script, img, [onerror], [href^=javascript])").count() == 0
        assert page.evaluate("window.ran") is None
        assert select.select([image_host], [], [], 0)[0] == []
    page.get_by_role("link", name="next").click()
    expect(page.locator(".file h2.path")).to_have_text("bank/decisions.md")


@pytest.mark.parametrize(("locale", "is_full"), [("zh-CN", True), ("en-US", False)])
def test_every_page_fits_a_phone_and_says_something(visit, serve, shop, make_space, locale, is_full):
    api = serve(shop if is_full else make_space("empty", model=False))
    page = visit(api, "usage", locale=locale, viewport={"width": 360, "height": 740})
    expect(page.get_by_role("heading", level=1)).to_have_text("使用情况" if is_full else "Usage")
    for place in PLACES:
        go(page, place)
        assert page.get_by_role("alert").count() == 0, place
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place
        assert is_full or page.locator(".empty p, .steps").count() > 0, place


def test_the_token_language_and_theme_are_asked_for_once(visit, serve, shop):
    page = visit(serve(shop, "a-made-up-token-0123"), "tasks")
    page.get_by_label("Token").fill("a-wrong-token")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("not the token")
    page.get_by_label("Token").fill("a-made-up-token-0123")
    press(page, "Sign in")
    press(page, "Light or dark")
    press(page, "中文")
    expect(page.get_by_role("heading", level=1)).to_have_text("任务与发布")
    expect(page.get_by_text("做春茶预售页面")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_broken_file_shows_its_cause_until_it_is_mended(visit, api, shop):
    good = shop.read(KB)
    shop.write(KB, "{,}")
    page = visit(api, "knowledge")
    expect(page.get_by_role("alert")).to_contain_text("line 1, column 2")
    shop.write(KB, good)
    expect(page.get_by_text("Customs code for green tea")).to_be_visible()
