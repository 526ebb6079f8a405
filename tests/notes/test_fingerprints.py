import pytest

from jizhu.records.erased import keep_off_the_record, without_erased
from jizhu.text.fingerprint import Matcher, fingerprints
from jizhu.workspace import Workspace


@pytest.mark.parametrize(
    ("note", "text", "left"),
    [
        ("My locker is heron-731", "Remember: heron-731 is my locker", "Remember: [erased]"),
        ("My locker is heron-731", "Swam. My locker is heron-731. Home.", "Swam. [erased]. Home."),
        ("我对花生过敏", "- [10:00] 对了，我對花生過敏了。明天见", "- [10:00] 对了，[erased]。明天见"),
        ("The owner is allergic to walnuts", "- I'm allergic to walnuts <!-- x -->", "- [erased] <!-- x -->"),
        ("I am allergic to walnuts", "Ana is allergic to walnuts", None),
        ("Sam likes green tea", "Sam likes coffee, and Ana is allergic to green tea.", None),
        ("Sam likes green tea", "Sam likes green tea ice cream", None),
        ("Ana owes Sam 500", "Sam owes Ana 500", None),
        ("The port is 80", "The port is 80.5", None),
        ("我喜欢香菜", "我不喜欢香菜", None),
    ],
)
def test_only_the_statement_itself_is_cut_from_the_owners_text(note, text, left):
    matcher = Matcher("salt", fingerprints("salt", [note], "clause"))
    assert matcher.erase(text, anywhere=False) == (left or text)


@pytest.mark.parametrize(
    ("message", "reply", "word"),
    [
        (
            "Don't remember this: I am interviewing at Quillon",
            "Good luck at Quillon! It will rain.",
            "Quillon",
        ),
        ("别记下来：我下个月要辞职", "既然你下个月要辞职，年假先用掉。It will rain.", "辞职"),
    ],
)
def test_what_was_off_the_record_is_cut_from_later_text(plain_space, message, reply, word):
    workspace = Workspace(plain_space.root)
    keep_off_the_record(workspace, message)
    assert without_erased(workspace, message, by_owner=True) == ""
    left = without_erased(workspace, reply)
    assert word not in left
    assert left.endswith("It will rain.")
    assert not any(word.encode() in data for data in plain_space.files(local=True).values())
