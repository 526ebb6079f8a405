"""Messages are in the language that the caller asks for, and else in the workspace's."""

import pytest


@pytest.fixture
def api(serve, plain_space, monkeypatch):
    monkeypatch.delenv("JIZHU_LANGUAGE")
    plain_space.write("MEMORY.md", "# 记忆\n\n- 发布窗口见 [手册](bank/gone.md)，每周四晚上。\n")
    return serve(plain_space)


def test_an_error_is_in_the_callers_language(api):
    for asked, start in [("en-GB,en;q=0.9", "No change"), ("zh-CN", "没有"), ("fr", "没有"), ("*", "没有")]:
        answer = api.post("/api/undo", json={"id": "nothing"}, headers={"Accept-Language": asked})
        assert answer.json()["error"]["code"] == "not-found"
        assert answer.json()["error"]["message"].startswith(start)
    assert api.post("/api/undo", content="[").json()["error"]["message"].startswith("无法读取请求体")


def test_the_checkup_follows_the_dashboards_switch(api):
    for asked, start in [("en", "1 pointer leads"), ("zh", "有 1 个引用")]:
        checked = {"checking": True}
        while checked["checking"]:
            checked = api.get("/api/dashboard/checkup", headers={"Accept-Language": asked}).json()
        assert any(finding["message"].startswith(start) for finding in checked["findings"])
