"""Each action in the dashboard does what was meant and no more, says what it did, and can be undone."""

import json

import pytest
from playwright.sync_api import expect
from server.pages import card, click_twice, go, hold_still, press, told, undo

KB = "memory/shared/knowledge-base.json"
SNIPPETS = "memory/shared/snippets.json"
BOARD = "active-tasks.md"
RULES = ["网店只在周二发布新版本", "网店只在周四发布新版本", "快递只在上午九点取件", "快递只在上午十点取件"]


def snippets(space):
    return {snippet["key"]: snippet["value"] for snippet in json.loads(space.read(SNIPPETS))["snippets"]}


def write_rules(space):
    space.write("MEMORY.md", "## Rules\n" + "".join(f"- {rule}\n" for rule in RULES))


@pytest.mark.parametrize(
    "board",
    [
        "| 任务 | 状态 |\n|---|---|\n| 写春茶文章 | 🔄 写了一半 |\n| 拍产品图 | 👀 待审 |\n",
        "## 进行中\r\n- [~] 写春茶文章\r\n\r\n## 待办\r\n* [ ] 拍产品图\r\n\r\n## 已完成\r\n- [X] 订纸箱",
    ],
    ids=["table", "sections"],
)
def test_undo_gives_a_ticked_task_its_own_bytes_back(visit, api, shop, board):
    shop.write(BOARD, board)
    before = shop.files()
    page = visit(api, "tasks")
    page.get_by_role("checkbox", name="写春茶文章").click()
    told(page, "Done: 写春茶文章")
    assert shop.read(BOARD) != board
    undo(page)
    assert shop.files() == before
    expect(page.locator(".task", has_text="写春茶文章")).to_contain_text("In progress")


def test_a_task_that_changed_meanwhile_is_left_alone(visit, api, shop):
    page = visit(api, "tasks")
    hold_still(page)
    shop.memory.task_cancel("给明前龙井拍产品图")
    before = shop.files()
    page.get_by_role("checkbox", name="给明前龙井拍产品图").click()
    told(page, "changed meanwhile")
    assert shop.files() == before


@pytest.mark.parametrize("pause", [False, True], ids=["double click", "click after the redraw"])
def test_a_second_click_does_not_land_on_the_next_row(visit, api, shop, pause):
    shop.write(BOARD, "- [ ] Order boxes\n- [ ] Print labels\n- [ ] Call the bank\n")
    write_rules(shop)
    page = visit(api, "tasks")
    click_twice(page, page.get_by_role("checkbox", name="Order boxes"), pause)
    told(page, "Done: Order boxes")
    page.get_by_role("checkbox", name="Call the bank").click()  # a meant one still counts
    told(page, "Done: Call the bank")
    assert shop.read(BOARD) == "- [x] Order boxes\n- [ ] Print labels\n- [x] Call the bank\n"

    go(page, "review")
    expect(page.locator(".pair")).to_have_count(2)
    before = shop.files()
    click_twice(page, page.get_by_role("button", name="Keep this one").first, pause)
    told(page, "Kept")
    expect(page.locator(".pair")).to_have_count(1)
    assert sum(rule in shop.read("MEMORY.md") for rule in RULES) == 3
    undo(page)
    expect(page.locator(".pair")).to_have_count(2)
    assert shop.files() == before


def test_keep_is_offered_only_where_it_works_and_takes_the_sub_bullets_along(visit, api, shop):
    shop.write("memory/shared/must-read.md", f"## 规则\n- {RULES[0]}\n")
    shop.write("MEMORY.md", f"## 规则\n- {RULES[1]}\n  - 先在群里通知\n- 发票寄到杭州\n")
    page = visit(api, "review")
    private = page.locator(".side-of-pair", has_text=RULES[1])
    expect(private).to_contain_text("cannot replace a shared one")
    expect(private.get_by_role("button")).to_have_count(0)
    press(page.locator(".side-of-pair", has_text=RULES[0]), "Keep this one")
    told(page, "Kept")
    assert shop.read("MEMORY.md") == "## 规则\n- 发票寄到杭州\n"
    assert "先在群里通知" not in shop.memory.boot().text


def test_no_value_is_overwritten_unseen(visit, api, shop):
    page = visit(api, "knowledge?view=snippets")
    before = shop.files()
    press(page, "New snippet")
    page.get_by_label("Name", exact=True).fill(" restart-shop ")
    page.get_by_label("Value").fill("reboot")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text(snippets(shop)["restart-shop"])
    assert shop.files() == before
    press(page, "Cancel")
    press(page, "Discard")

    press(page, "Edit restart-shop")
    page.get_by_label("Value").fill("reboot")
    shop.memory.snippet_set("restart-shop", "make restart")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("make restart")
    assert snippets(shop)["restart-shop"] == "make restart"
    press(page, "Save")  # now it has been seen
    told(page, "Saved")
    assert snippets(shop)["restart-shop"] == "reboot"
    undo(page)
    assert snippets(shop)["restart-shop"] == "make restart"

    go(page, "knowledge")
    press(page, "Edit Customs code for green tea")
    page.get_by_label("Content").fill("0902.10")
    shop.memory.kb_edit("kb-002", content="0902.20 above 3 kg")
    before = shop.files()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("0902.20 above 3 kg")
    assert shop.files() == before
    press(page, "Cancel")
    press(page, "Discard")

    press(page, "Remove Customs code for green tea")
    shop.memory.kb_edit("kb-002", content="0902.30 for black tea")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("alert")).to_contain_text("changed meanwhile")
    assert "0902.30" in shop.read(KB)


def test_a_snippet_is_stored_as_typed_or_the_difference_is_named(visit, api, shop):
    page = visit(api, "knowledge?view=snippets")

    def add(name, value):
        press(page, "New snippet")
        page.get_by_label("Name", exact=True).fill(name)
        page.get_by_label("Value").fill(value)
        press(page, "Save")
        expect(page.get_by_role("dialog")).to_have_count(0)

    add("indented", "    ports:\n\t- 80  ")
    assert snippets(shop)["indented"] == "    ports:\n\t- 80  "
    expect(told(page, "Saved")).not_to_contain_text("password")
    add("login", "psql postgres://shop:plum-tree-88@db/shop")
    told(page, "A password or key in it now reads")
    assert "plum-tree-88" not in shop.read(SNIPPETS)


def test_a_deleted_file_is_found_and_restored(visit, api, shop):
    original = shop.write("memory/供应商 名单.md", "# 供应商\n- 纸箱找老周\n").read_bytes()
    shop.memory.backup()
    page = visit(api, "files?path=memory/供应商 名单.md")
    expect(page.get_by_text("纸箱找老周")).to_be_visible()
    (shop.root / "memory/供应商 名单.md").unlink()
    expect(page.get_by_role("link", name="Restore it from a backup")).to_be_visible()
    shop.memory.backup()
    deleted = page.locator(".file-list section", has_text="Deleted, but backed up")
    deleted.get_by_role("link", name="供应商 名单.md").click()
    press(page, "Compare")
    expect(page.locator("dialog ins").last).to_contain_text("纸箱找老周")
    press(page, "Restore")
    told(page, "Restored")
    assert shop.files()["memory/供应商 名单.md"] == original
    expect(deleted).to_have_count(0)


def test_a_question_leaves_the_list_when_it_is_answered_or_dismissed(visit, api, shop):
    for question in ("护照", "parking permit"):
        shop.memory.recall(question)
    page = visit(api, "usage")
    asked = card(page, "Asked, but no record").locator(".text")
    expect(asked).to_have_count(2)
    shop.memory.remember("护照放在保险柜里")
    expect(asked).to_have_text(["parking permit"])
    before = shop.files()
    press(page, "Dismiss: parking permit")
    expect(page.get_by_text("No question went unanswered")).to_be_visible()
    assert shop.memory.usage().unanswered == []
    assert shop.files() == before


def test_adding_a_task_says_what_really_happened(visit, api, shop):
    shop.write(BOARD, "- [ ] Order boxes\n- [x] Print labels\n")
    page = visit(api, "tasks")
    expect(page.get_by_role("checkbox", name="Order boxes")).to_be_visible()
    for title, outcome in [
        ("order boxes", "Already on the board: Order boxes"),
        ("Print labels", "Reopened: Print labels"),
        ("Call the bank", "Added: Call the bank"),
    ]:
        page.get_by_label("A new task").fill(title)
        press(page, "Add")
        told(page, outcome)
        expect(page.locator("[data-acting]")).to_have_count(0)
    page.get_by_label("A new task").fill("   ")
    press(page, "Add")
    expect(page.get_by_label("A new task")).to_have_js_property("validationMessage", "Type something here.")
    assert shop.read(BOARD) == "- [ ] Order boxes\n- [ ] Print labels\n- [ ] Call the bank\n"


def test_typed_text_is_dropped_only_on_purpose(visit, api, shop):
    before = shop.files()
    page = visit(api, "knowledge")
    press(page, "New entry")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "New entry")
    page.get_by_label("Title").fill(" ")
    page.get_by_label("Content").fill("Keep tea away from spices")
    press(page, "Save")
    expect(page.get_by_label("Title")).to_have_js_property("validationMessage", "Type something here.")
    for _ in range(4):
        page.keyboard.press("Escape")
    expect(page.get_by_label("Content")).to_have_value("Keep tea away from spices")
    page.keyboard.press("Escape")
    press(page, "Discard")
    expect(page.get_by_role("dialog")).to_have_count(0)

    go(page, "files?path=MEMORY.md&view=edit")
    source = page.get_by_role("textbox", name="MEMORY.md")
    source.fill("a long draft")
    press(page, "Discard changes")
    press(page, "Keep editing")
    expect(source).to_have_value("a long draft")
    press(page, "Discard changes")
    press(page, "Discard")
    expect(source).to_have_value(shop.read("MEMORY.md"))
    assert shop.files() == before
