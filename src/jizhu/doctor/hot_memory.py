"""Hot memory over its budget, and logs that were never distilled."""

from collections.abc import Iterator

from jizhu.doctor.findings import Finding, command
from jizhu.search.survey import Survey
from jizhu.text.tokens import count_tokens
from jizhu.translation import tr, trn
from jizhu.upkeep.reflect.drafts import logs_without_retain
from jizhu.workspace import layout


def hot_budget(survey: Survey) -> Iterator[Finding]:
    budgets = survey.settings.budgets
    texts = {path: d.text for path, d in survey.documents.items() if survey.tiers[path] == "hot"}
    costs = {path: count_tokens(text) for path, text in texts.items()}
    said, refs = [], []
    if sum(costs.values()) > budgets.hot:
        parts = ", ".join(f"{path} {cost:,}" for path, cost in costs.items())
        said.append(
            tr(
                "Hot memory takes {count:,} tokens ({parts}); the budget is {hot:,}.",
                count=sum(costs.values()),
                parts=parts,
                hot=budgets.hot,
            )
        )
        refs += [f"{path}:1" for path in costs]
    for path, text in texts.items():
        if path.lower() == layout.MEMORY.lower() and len(text) > budgets.memory_characters:
            cut = text.count("\n", 0, budgets.memory_characters) + 1
            said.append(
                tr(
                    "{path} has {count:,} characters and passes the limit of {memory_characters:,} at line "
                    "{cut}, so the agent is not shown all of it.",
                    path=path,
                    count=len(text),
                    memory_characters=budgets.memory_characters,
                    cut=cut,
                )
            )
            refs.append(f"{path}:{cut}")
    if said:
        yield Finding("hot-budget", "warning", " ".join(said), list(dict.fromkeys(refs)), command("slim"))


def missing_retain(survey: Survey) -> Iterator[Finding]:
    logs = logs_without_retain(survey.workspace, survey.corpus)
    if logs:
        message = trn("1 log has no Retain section.", "{count:,} logs have no Retain section.", len(logs))
        yield Finding("missing-retain", "warning", message, [f"{p}:1" for p in logs], command("reflect"))
