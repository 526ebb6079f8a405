import pytest

PATH = "memory/kiln.md"
KEY = "sk-" + "abcdefghij" * 4


def opened(api, path=PATH):
    return api.get("/api/dashboard/file", params={"path": path}).json()


def save(api, file, text):
    return api.put(
        "/api/dashboard/file", json={"path": file["path"], "text": text, "version": file["version"]}
    )


@pytest.mark.parametrize(
    "data",
    [
        b"# Kiln\n- old\n- last",
        b"\xef\xbb\xbf# Kiln\r\n- old\r\n- last\r\n",
        b"# Kiln\r\n- old\n- bad \xff byte\n- form\x0cfeed\n",
        f"# Kiln\n- old\n- key {KEY}\n".encode(),
    ],
)
def test_saving_changes_only_the_edited_line(api, shop, data):
    shop.write(PATH, data)
    file = opened(api)
    assert save(api, file, file["text"].replace("old", "new")).status_code == 200
    assert shop.files()[PATH] == data.replace(b"old", b"new")


def test_a_mask_never_takes_the_place_of_its_secret(api, shop):
    shop.write(PATH, f"- key {KEY}\n")
    file = opened(api)
    assert "hidden secret" in save(api, file, file["text"].replace("key", "the key")).text
    assert shop.read(PATH) == f"- key {KEY}\n"


@pytest.mark.parametrize(
    ("theirs", "mine", "merged", "clashes"),
    [
        ("a\nb\nagent\n", "a\nb\nowner\n", "a\nb\nagent\nowner\n", 0),
        ("A\nb\n", "a\nB\n", "A\nB\n", 0),
        ("a\nb at 9\n", "a\nb at 10\n", "a\nb at 9\nb at 10\n", 1),
        (None, "a\nB\n", "a\nB\n", 0),
    ],
)
def test_a_stale_save_is_refused_and_a_merge_keeps_both(api, shop, theirs, mine, merged, clashes):
    on_disk = shop.write(PATH, "a\nb\n")
    file = opened(api)
    on_disk.write_text(theirs) if theirs else on_disk.unlink()
    before = shop.files()
    assert save(api, file, mine).status_code == 409
    merge = api.post("/api/dashboard/merge", json={"path": PATH, "base": file["text"], "text": mine}).json()
    assert shop.files() == before
    assert merge["clashes"] == clashes
    assert save(api, file | {"version": merge["version"]}, merge["text"]).status_code == 200
    assert shop.read(PATH) == merged


@pytest.mark.parametrize(
    "line", ["*" * 5000 + "deep" + "*" * 5000, "- **long** " * 30_000], ids=["deep", "long"]
)
def test_what_is_too_much_to_format_is_shown_as_it_is(api, shop, line):
    shop.write(PATH, line)
    assert opened(api)["page"] == [
        {"tag": "pre", "children": [{"tag": "div", "children": [f"{line}\n"], "line": 1}]}
    ]


def test_what_cannot_be_saved_is_refused(api, shop):
    shop.write("memory/shared/accounts.md", "## bank\n- admin / plum-tree-88\n")
    before = shop.files()
    assert "line 1, column 2" in save(api, opened(api, "memory/shared/snippets.json"), "{,}").text
    assert "jizhu secret" in save(api, opened(api, "memory/shared/accounts.md"), "## bank\n").text
    for path in ("MEMORY.md", "bank/decisions.md/a.md", f"memory/{'长' * 100}.md"):
        assert save(api, {"path": path, "version": None}, "new").status_code in (400, 409)
    assert shop.files() == before


def test_a_hit_in_an_extra_folder_opens_and_cannot_be_saved(api, shop, tmp_path):
    (tmp_path / "wiki").mkdir()
    (tmp_path / "wiki/kiln.md").write_text("- The kiln is fired on Fridays <!-- cues: oven -->\n")
    shop.settings(f'extra_paths = ["{tmp_path / "wiki"}"]\n{shop.read("jizhu.toml")}')
    file = opened(api, api.get("/api/dashboard/search?q=kiln").json()["recall"]["hits"][0]["path"])
    assert file["locked"] == "extra"
    assert file["page"][0]["children"][0]["children"][1] == {
        "tag": "small",
        "children": ["<!-- cues: oven -->"],
    }
    assert save(api, file, "- never\n").status_code == 403
    assert "Fridays" in (tmp_path / "wiki/kiln.md").read_text()
