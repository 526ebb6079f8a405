import shlex

import numpy as np
import pytest

from jizhu import Memory, models
from jizhu.conflicts.differences import differences
from jizhu.conflicts.neighbours import nearest
from jizhu.errors import Ambiguous, BadInput, Conflict

RULES = """\
# Rules
- 发票每月 25 号统一开
- Never force-push to the main branch
- 猫粮放在阳台的柜子里
- 发票每月 5 号统一开
- Keep the workshop door locked
"""
CLASH = ["MEMORY.md:2", "MEMORY.md:5"]


def raised(memory):
    return [finding for finding in memory.doctor().findings if finding.check.endswith("conflict")]


def places(memory):
    return [sorted(finding.refs) for finding in raised(memory)]


@pytest.fixture
def clashing(plain_space):
    plain_space.write("MEMORY.md", RULES)
    return plain_space


def test_a_plain_clash_is_raised_with_no_model_and_its_remedy_clears_it(clashing):
    [finding] = raised(clashing.memory)
    assert finding.refs == CLASH
    assert "25 / 5" in finding.message
    clashing.run(*shlex.split(finding.remedy)[1:])
    assert raised(clashing.memory) == []


def test_keeping_one_retires_the_other_with_its_history(clashing):
    kept = clashing.json("conflict", "keep", "MEMORY.md:5", "MEMORY.md:2", "--why", "改期了")["ids"][0]
    assert clashing.read("MEMORY.md") == RULES.replace("- 发票每月 25 号统一开\n", "")
    versions = clashing.memory.history(kept).versions
    assert [version.text for version in versions] == ["发票每月 25 号统一开", "发票每月 5 号统一开"]


def test_a_dismissal_survives_moved_lines_and_a_lost_index_but_not_a_rewording(clashing):
    for _ in range(2):
        clashing.memory.conflict_dismiss(*CLASH)
    assert clashing.read("memory/reviews.jsonl").count("\n") == 1
    clashing.write("MEMORY.md", "\ufeff" + "\r\n".join(["# Rules", *reversed(RULES.splitlines()[1:])]))
    clashing.memory.index(rebuild=True)
    assert raised(clashing.memory) == []
    clashing.write("MEMORY.md", RULES.replace("25", "28"))
    assert places(clashing.memory) == [CLASH]


def test_a_confirmed_pair_is_an_error_until_one_is_kept(clashing):
    clashing.memory.conflict_dismiss(*CLASH)
    clashing.memory.conflict_confirm("MEMORY.md:3", "MEMORY.md:6", why="Said so")
    assert clashing.json("doctor", status=3)["findings"][0]["refs"] == ["MEMORY.md:3", "MEMORY.md:6"]
    clashing.memory.conflict_keep("MEMORY.md:3", "MEMORY.md:6")
    assert clashing.memory.doctor().ok


def test_a_pair_that_cannot_be_settled_that_way_changes_nothing(clashing):
    clashing.write("shared-knowledge/standards/money.md", "- 发票每月 10 号统一开\n")
    before = clashing.files()
    for refs, error in [
        (("MEMORY.md:2", "MEMORY.md:2"), BadInput),
        (("MEMORY.md:2-4", "MEMORY.md:5"), Ambiguous),
        (("MEMORY.md:2", "shared-knowledge/standards/money.md:1"), Conflict),
    ]:
        with pytest.raises(error):
            clashing.memory.conflict_keep(*refs)
    assert clashing.files() == before


def test_a_judgement_on_a_private_note_stays_private(plain_space):
    plain_space.write("MEMORY.md", "- 发票每月 25 号统一开\n")
    plain_space.write("shared-knowledge/standards/money.md", "- 发票每月 10 号统一开\n")
    [pair] = plain_space.memory.conflict_list().conflicts
    plain_space.memory.conflict_dismiss(pair.a.id, pair.b.id, why="私账")
    assert [path for path in plain_space.files() if "reviews" in path] == ["memory/reviews.jsonl"]


@pytest.mark.parametrize(
    "text",
    [
        "## Staging\n- The API port is 8080\n## Production\n- The API port is 9090\n",
        "## heron\n- Port: 80\n- Disk: 1 TB\n## otter\n- Port: 81\n- Disk: 2 TB\n",
        "## Shop\n- Path: /srv/www/shop\n## Blog\n- Path: /srv/www/blog\n",
        "## 商城\n- 服务监听的端口是 8080\n## 博客\n- 服务监听的端口是 9090\n",
        "## Shop\n- Nightly snapshots last 14 days\n## Blog\n- Nightly snapshots last 30 days\n",
        "## 2026-03-01\n- 公众号阅读量 1200\n## 2026-03-02\n- 公众号阅读量 1350\n",
        "## On 2026-03-01\n- Daily active users: 120\n## On 2026-03-02\n- Daily active users: 131\n",
        "| host | port |\n|---|---|\n| heron | 80 |\n| otter | 81 |\n",
        "- The API port is 8080\n```\n- The API port is 9090\n```\n",
        "- [ ] Set the API port to 8080\n- [ ] Set the API port to 9090\n",
        "- Projects: `memory/projects/index.md`\n- Knowledge base: `memory/shared/knowledge-base.json`\n",
    ],
)
def test_layout_that_tells_two_subjects_apart_is_respected(plain_space, text):
    plain_space.write("MEMORY.md", text)
    assert raised(plain_space.memory) == []


@pytest.mark.parametrize("rule", ["The {} service must listen on port {}", "{} 服务必须使用端口 {}"])
@pytest.mark.parametrize("numbered", [False, True])
def test_of_a_hundred_rules_of_one_form_only_the_twins_are_a_pair(plain_space, rule, numbered):
    names = [
        f"svc-{n}" if numbered else f"{'bcdfghjklm'[n // 10]}o{'bcdfghjklm'[n % 10]}ra" for n in range(100)
    ]
    rules = [rule.format(name, 8000 + n) for n, name in enumerate(names)]
    plain_space.write(
        "MEMORY.md", "".join(f"- {line}\n" for line in ["Be brief", *rules, rule.format(names[7], 9999)])
    )
    assert places(plain_space.memory) == [["MEMORY.md:102", "MEMORY.md:9"]]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("fixture", ["plain_space", pytest.param("space", marks=pytest.mark.slow)])
def test_our_own_templates_raise_nothing(request, fixture, language):
    memory = request.getfixturevalue(fixture).memory
    memory.init(lang=language)
    assert raised(memory) == []


def test_rules_that_slim_moved_out_are_still_compared(plain_space):
    plain_space.write("bank/topics/账务.md", RULES)
    assert places(plain_space.memory) == [["bank/topics/账务.md:2", "bank/topics/账务.md:5"]]


def test_a_later_fact_may_outdate_a_rule(plain_space):
    plain_space.write("MEMORY.md", "- Nightly snapshots are kept for 14 days\n")
    plain_space.write("memory/2026-03-01.md", "## Retain\n- W: Nightly snapshots are kept for 30 days\n")
    assert [finding.check for finding in raised(plain_space.memory)] == ["possible-conflict"]


@pytest.mark.parametrize(
    ("a", "b", "differ"),
    [
        ("快照保留一周", "快照保留 7 天", False),
        ("快照保留两周", "Keep snapshots for ７ days", True),
        ("晚上八点浇花", "Water at 8pm", False),
        ("每週二開會", "Meet on Thursdays", True),
        ("Take at least 6 people", "Take at most 12 people", False),
        ("Take at least 16 people", "Take at most 12 people", True),
    ],
)
def test_values_are_compared_by_what_they_mean(a, b, differ):
    assert bool(differences(a, b).other_value) == differ


def test_the_split_search_finds_near_twins_among_many():
    chance = np.random.default_rng(1)
    half = chance.normal(size=(2000, 64))
    vectors = np.concatenate([half, half + 0.3 * chance.normal(size=half.shape)]).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = {tuple(pair) for pair in nearest(vectors, vectors, 3).tolist()}
    assert sum((n, n + 2000) in found for n in range(2000)) > 1800


BY_MEANING = """\
# Rules
- Never deploy on a Friday
- Don't leave the kiln unattended
- 提交信息用中文写
- 猫粮放在阳台的柜子里
- Releases are deployed every Friday afternoon
- Someone must stay with the kiln while it fires
- Commit messages must be in English
"""
CLASHES = [["MEMORY.md:2", "MEMORY.md:6"], ["MEMORY.md:4", "MEMORY.md:8"]]


@pytest.mark.slow
def test_the_models_find_reworded_and_translated_clashes_and_a_server_reuses_the_verdicts(space, monkeypatch):
    space.write("MEMORY.md", BY_MEANING)
    assert sorted(places(space.memory)) == CLASHES
    monkeypatch.delattr(models, "local_judge")
    with Memory(space.root, background=True) as served:
        assert sorted(places(served)) == CLASHES
        space.write("MEMORY.md", f"{BY_MEANING}- 猫粮放在厨房的柜子里\n")
        assert served.conflict_list().unjudged


def test_a_judge_that_cannot_be_had_is_reported_and_wording_decides(space, tmp_path):
    space.settings(f'[models]\njudge = "{tmp_path}"\n')
    space.write("MEMORY.md", RULES)
    findings = {finding.check: finding for finding in space.memory.doctor().findings}
    assert "config.json" in findings["model"].message
    assert places(space.memory) == [CLASH]
