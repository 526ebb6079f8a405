from release.surface import documented, pinned, surface


def test_nothing_that_was_released_is_gone_or_changed():
    assert sorted(pinned() - surface()) == []


def test_all_that_the_docs_show_is_pinned():
    assert sorted(documented() - pinned()) == [], "if meant, run: uv run python tests/release/surface.py"
