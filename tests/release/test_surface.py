from release.surface import pinned, surface


def test_nothing_that_was_released_is_gone_or_changed():
    assert sorted(pinned() - surface()) == []


def test_nothing_became_public_by_accident():
    assert sorted(surface() - pinned()) == [], "if meant, run: uv run python tests/release/surface.py"
