"""Generated requests, valid and not, against every route."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_request_gets_a_5xx_or_a_reply_outside_the_schema(api, shop, mode):
    shop.memory.backup()
    claim, task = shop.memory.publish_claim("blog", "Tea"), shop.memory.task_add("Order boxes")
    # Random text names nothing, so half of the requests are given things that exist.
    real = {"path": "MEMORY.md", "ref": "MEMORY.md:4", "q": "春茶", "name": "林姐", "at": "2026-03-12"}
    real |= {"projectId": "inbox", "taskId": task.id, "key": "restart-shop"}
    real |= {"a": "MEMORY.md:4", "b": "MEMORY.md:5", "keep": "MEMORY.md:9", "over": "MEMORY.md:10"}
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    answered = set()
    for operation in (result.ok() for result in schema.get_all_operations()):
        if mode.is_negative and not (operation.query or operation.body):
            continue

        @settings(max_examples=8, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode), st.booleans())
        def probe(case, is_random):
            known = real | {"id": claim.id if "publish" in case.path else "kb-001"}
            for part in () if is_random else (case.path_parameters, case.query, case.body):
                if isinstance(part, dict):
                    part.update({name: known[name] for name in part.keys() & known.keys()})
            response = case.call(base_url=str(api.base_url), timeout=60, proxies={"http": ""})
            case.validate_response(response, checks=CHECKS)
            answered.add((case.operation.label, response.status_code))

        probe()
    wanted = 400 if mode.is_negative else 200
    assert len([label for label, status in answered if status == wanted]) >= 25
