"""Recall with the real models, on the example workspace."""

import gc
import shutil
import sys
from pathlib import Path

import pytest
from support import REPOSITORY, copy_example

from jizhu import Memory
from jizhu.models.local import LocalEncoder


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    root = tmp_path_factory.mktemp("example") / "workspace"
    copy_example(root)
    with Memory(root) as memory:
        memory.index()
    return root


@pytest.fixture
def shop(indexed, space):
    shutil.copytree(indexed, space.root, dirs_exist_ok=True)
    space.at("2026-03-11T10:00:00+08:00")
    return space


def texts(space, query, **options):
    return [hit.text for hit in space.memory.recall(query, **options).hits]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("公众号的图片为什么不显示", "外链图片"),
        ("why did the backup fail", "disk on oolong was full"),
        ("快递几点来取件", "16:30"),
        ("Harbor Leaf 的付款条件", "30%"),
        ("what is the minimum order for free shipping", "199"),
        ("HTTPS_PROXY", "NO_PROXY"),
        ("支付回调丢单", "防火墙"),
    ],
)
def test_the_answer_is_among_the_first_hits(shop, question, answer):
    assert answer in "".join(texts(shop, question)[:3])


def test_a_date_alone_gives_that_days_notes(shop):
    result = shop.memory.recall("昨天做了什么")
    assert result.verdict == "found"
    assert {str(hit.date) for hit in result.hits} == {"2026-03-10"}


def test_unrelated_questions_are_not_found(shop):
    questions = Path(REPOSITORY, "benchmarks/unrelated.txt").read_text(encoding="utf-8").splitlines()
    verdicts = [shop.memory.recall(question).verdict for question in questions]
    assert verdicts.count("found") <= 2
    assert verdicts.count("none") >= 5


def test_notes_on_the_subject_are_not_enough_for_found(shop):
    result = shop.memory.recall("what brand is the disk on oolong")
    assert (result.verdict, result.missing) == ("weak", ["brand"])
    assert "oolong" in result.hits[0].text
    answered = ("快递几点来取件", "Harbor Leaf 的付款条件", "what is the minimum order for free shipping")
    assert {shop.memory.recall(question).verdict for question in answered} == {"found"}


def test_each_part_of_a_question_is_answered(shop):
    found = "".join(texts(shop, "数据库端口是多少？春茶头采是哪天？快递几点来取件？", limit=5))
    assert all(answer in found for answer in ("5433", "24 日", "16:30"))


@pytest.mark.parametrize(
    ("update", "question"),
    [
        ("包邮门槛改到满 259 元", "满多少包邮"),
        ("Raised the wholesale minimum to 35 kg", "what is the minimum wholesale order"),
    ],
)
def test_an_update_comes_before_the_value_that_it_changed(shop, update, question):
    shop.memory.log(update)
    assert update in texts(shop, question)[0]


def test_a_daily_reading_is_led_by_its_last_and_crowds_nothing_out(shop):
    for day in range(1, 29):
        shop.write(f"memory/2026-02-{day:02}.md", f"- Disk usage on oolong is {40 + day}%\n")
    found = texts(shop, "disk usage on oolong")
    assert "68%" in found[0]
    assert any("was full" in text for text in found)
    assert "43%" in texts(shop, "disk usage on oolong on February 3")[0]


def test_a_question_in_the_journal_does_not_answer_itself(shop):
    unanswered = "网店的域名在哪家注册的"
    before = shop.memory.recall(unanswered)
    for question in (unanswered, "水稻育秧要泡几天种子", "why did the backup fail?"):
        shop.memory.turn(question)
    assert shop.memory.recall(unanswered).hits[0].id == before.hits[0].id
    assert shop.memory.recall("水稻育秧要泡几天种子").verdict != "found"
    assert "was full" in texts(shop, "why did the backup fail?")[0]


@pytest.mark.slow
def test_deep_reads_the_best_hits(shop):
    result = shop.memory.recall("备份为什么失败", deep=True, explain=True)
    assert (result.verdict, result.degraded) == ("found", False)
    assert "was full" in result.hits[0].text
    assert result.hits[0].explain["reading"] > 0
    unanswered = ("网店的域名在哪家注册的", "公众号有多少粉丝", "what is the import duty in the Netherlands")
    assert "found" not in [shop.memory.recall(question, deep=True).verdict for question in unanswered]


def test_deep_without_its_model_says_so(shop):
    shop.settings('[models]\nreranker = "none"\n')
    result = shop.memory.recall("数据库端口", deep=True)
    assert result.degraded
    assert "5433" in result.hits[0].text


def test_remember_shows_what_a_note_may_replace(shop):
    assert "周二晚上" in shop.memory.remember("网店改成周四晚上发布新版本", kind="rule").similar[0].text
    assert shop.memory.remember("The office printer takes A3 paper").similar == []


def test_a_long_lived_process_keeps_its_references_to_none(shop):
    """An extension that drops one on each search aborts Python 3.11 in the end."""
    counts = []
    for _ in range(3):
        for _ in range(40):
            shop.memory.recall("端口")
        gc.collect()  # garbage holds references too, and could go between two counts
        counts.append(sys.getrefcount(None))
    assert counts[2] > counts[1] - 30


def test_a_message_that_was_searched_for_is_not_encoded_again_for_the_journal(shop, monkeypatch):
    encode, encoded, said = LocalEncoder.encode, [], "how did the parcel to Suzhou get so wet"
    monkeypatch.setattr(LocalEncoder, "encode", lambda self, new: encoded.extend(new) or encode(self, new))
    shop.memory.turn(said)
    status = shop.memory.index()
    assert status.embedded == status.passages
    assert encoded.count(said) == 1
