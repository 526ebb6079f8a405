"""The dashboard says what the command line says, and keeps up by itself."""

import subprocess

import pytest
from playwright.sync_api import expect
from server.pages import card, go, press, told

from jizhu.workspace.connections import connect

TOKEN = "a-made-up-token-0123"
SLOWLY = 600_000  # ms: a first check may have to fetch its models


def git(*arguments):
    subprocess.run(["git", *map(str, arguments)], check=True, capture_output=True)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_new_owner_sees_no_contradiction_and_always_the_next_step(visit, serve, space, language):
    page = visit(serve(space))
    step = page.locator("[aria-current=step]")
    expect(step).to_contain_text("jizhu init")
    space.memory.init(lang=language)
    before = space.files()
    expect(step).to_contain_text("jizhu claude-code install")
    expect(page.locator(".verdict")).not_to_have_text("Checking…", timeout=SLOWLY)
    expect(page.locator(".verdict")).to_have_text("All is well")
    expect(page.locator(".calendar")).to_have_count(0)
    go(page, "review")
    expect(page.get_by_text("No contradictions")).to_be_visible(timeout=SLOWLY)
    assert space.files() == before

    go(page, "overview")
    connect(space.memory.workspace, "codex")
    expect(step).to_contain_text("Send it a first message")
    space.memory.turn("Invoices go to the Hangzhou office", recall=False)
    expect(page.get_by_text("Get started")).to_have_count(0)


@pytest.mark.parametrize("model", [False, True], ids=["keywords", "models"])
def test_health_and_review_come_to_say_what_doctor_says(visit, serve, make_space, model):
    space = make_space(model=model)
    space.write("MEMORY.md", "## Rules\n- Invoices go out on Fridays\n")
    page = visit(serve(space))
    expect(page.locator(".verdict")).not_to_have_text("Checking…", timeout=SLOWLY)
    expect(page.locator(".verdict")).to_have_text("All is well")
    rules = ["Always ship samples by air", "Never ship samples by air", "只在周二发版", "只在周四发版"]
    space.write("MEMORY.md", "## Rules\n" + "".join(f"- {rule}\n" for rule in rules))
    space.write("memory/shared/snippets.json", "{,}")
    expect(page.locator(".verdict")).to_contain_text("error", timeout=SLOWLY)
    expect(page.locator(".checking")).to_have_count(0, timeout=SLOWLY)

    before = space.files()
    findings = space.json("doctor", status=3)["findings"]
    counts = {name: sum(f["severity"] == name for f in findings) for name in ("error", "warning")}
    verdict = ", ".join(f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count)
    expect(page.locator(".verdict")).to_have_text(verdict)
    go(page, "review")
    pairs = space.json("conflict", "list")["conflicts"]
    assert pairs
    expect(page.locator(".side-of-pair .text")).to_have_text(
        [p[side]["text"] for p in pairs for side in "ab"]
    )
    others = [f["message"].replace("`", "") for f in findings if not f["check"].endswith("conflict")]
    expect(page.locator(".finding p")).to_have_text(others)
    expect(page.get_by_text("Still comparing")).to_have_count(0)
    assert space.files() == before


def test_a_backup_is_called_pushed_only_if_it_left(visit, api, shop, tmp_path):
    remote, settings = tmp_path / "remote.git", shop.read("jizhu.toml")
    git("init", "--bare", remote)
    shop.settings(f'{settings}[backup]\nremote = "{remote}"\npush = true\n')
    page = visit(api)
    badge = card(page, "Upkeep").locator(".badge").first
    press(page, "Back up now")
    told(page, "Backed up and pushed")
    expect(badge).to_have_text("Pushed")

    sent = sorted(remote.rglob("*"))
    shop.settings(f'{settings}[backup]\nremote = "{remote}"\npush = false\n')
    shop.memory.log("换了纸箱供应商")
    shop.memory.backup()  # as a nightly job would
    expect(badge).to_have_text("On this machine")
    assert sorted(remote.rglob("*")) == sent


def test_a_backup_that_leaves_a_file_out_is_not_green(visit, api, shop):
    logged = shop.memory.log("换了纸箱供应商")
    git("init", shop.root)
    shop.settings(shop.read("jizhu.toml") + "[backup]\nwhole_branch = true\n")
    shop.write(".gitignore", f"{logged.path}\n")
    page = visit(api)
    press(page, "Back up now")
    expect(told(page, "Backed up in part")).to_contain_text(logged.path)
    expect(card(page, "Upkeep").locator(".badge.warning").first).to_have_text("Incomplete")
    assert shop.memory.backup_list(logged.path).versions == []


def test_the_page_outlives_an_outage_and_can_be_signed_out_of(visit, serve, shop):
    server = serve(shop, TOKEN)
    port, page = server.base_url.port, visit(server)
    page.get_by_label("Token").fill(TOKEN)
    server.stop()
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    server = serve(shop, TOKEN, port)
    press(page, "Sign in")
    expect(page.locator(".verdict")).to_be_visible()

    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    for name in ("Tasks", "Overview"):  # the first was never loaded
        page.get_by_role("link", name=name, exact=True).click()
    shop.write("memory/shared/snippets.json", "{,}")
    shop.memory.task_add("Order boxes")
    serve(shop, TOKEN, port)
    expect(card(page, "Health")).to_contain_text("A file cannot be read")
    expect(card(page, "Latest changes")).to_contain_text("Order boxes")
    expect(page.get_by_role("alert")).to_have_count(0)

    press(page, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert TOKEN not in page.evaluate("JSON.stringify(localStorage)")


def test_search_drops_nothing_in_silence_and_back_finds_its_place(visit, api, shop):
    shop.write("memory/2026-03-02.md", "".join(f"- 第{n}批白茶到货，供应商 {n * 37}\n" for n in range(30)))
    shop.write("memory/白茶.md", "- 白茶要避光存放\n")
    before = shop.files()
    page = visit(api, "search?q=白茶存放&since=2026-03-01")
    expect(card(page, "Notes without a date")).to_contain_text("白茶要避光存放")

    go(page, "search")
    page.get_by_text("Filters").click()
    page.get_by_label("From").fill("2026-03-02")
    page.get_by_label("To", exact=True).fill("2026-03-02")
    press(page, "Search")  # with no words
    press(page, "Show more")
    hits = card(page, "20 results").locator("a.text")
    expect(hits).to_have_count(20)
    chosen = hits.filter(has_text="第17批")
    chosen.click()
    expect(page.locator(".cited")).to_contain_text("第17批")
    page.go_back()
    expect(chosen).to_be_in_viewport()
    assert shop.files() == before


def test_an_answer_in_the_other_language_is_not_called_missing(visit, serve, space):
    space.write("MEMORY.md", "- 证书每六十天自动续期一次\n- 小红书封面用竖图\n- 发票寄到杭州办公室\n")
    space.memory.index()
    page = visit(serve(space), "search?q=how often is the certificate renewed")
    expect(page.locator(".hit").first).to_contain_text("证书")
    expect(page.get_by_text("In no note")).to_have_count(0)


def test_a_broken_knowledge_base_is_not_called_warm(visit, api, shop):
    shop.write("memory/shared/knowledge-base.json", "{,}")
    page = visit(api, "usage")
    expect(card(page, "Going cold")).to_contain_text("line 1, column 2")
    expect(page.get_by_text("Nothing goes cold")).to_have_count(0)
    assert shop.read("memory/shared/knowledge-base.json") == "{,}"


def test_heartbeats_are_no_activity_and_a_day_fits_a_finger(visit, serve, plain_space):
    beats = "".join(f"## {hour:02}:00 Heartbeat\n- HEARTBEAT_OK\n\n" for hour in range(24))
    plain_space.write("memory/2026-03-02.md", beats)
    plain_space.write("memory/2026-03-03.md", f"{beats}## Work\n- The kiln was mended\n")
    page = visit(serve(plain_space), viewport={"width": 360, "height": 740}, has_touch=True)
    expect(card(page, "Activity")).to_contain_text("1 note in the past year")
    day = page.locator(".calendar a rect")
    assert day.bounding_box()["width"] >= 24
    day.tap()
    expect(page.locator(".file h2.path")).to_have_text("memory/2026-03-03.md")
