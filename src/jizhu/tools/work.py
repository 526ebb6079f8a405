"""The tools for tasks, the knowledge base and publish claims."""

from typing import Annotated, Literal

from jizhu.memory import Memory
from jizhu.text.tokens import clip
from jizhu.tools.tool import Caller, Tool, about, needed

_LISTED = 50
_PREVIEW_TOKENS = 60


class Tasks(Tool, frozen=True):
    """Read or change the owner's task board. Add a task when you take on work that outlasts this
    conversation, and mark it done as soon as it is, so that nobody asks about it again."""

    name, label, stores = "memory_task", "Tasks", ("task",)

    action: Literal["list", "add", "start", "block", "done", "cancel", "reopen"]
    task: Annotated[str, about('For "add", the title. Else its id, or words of its title.')] | None = None
    project: Annotated[str, about('For "add" and "list".')] | None = None
    due: Annotated[str, about('For "add": a date, or words such as "Friday".')] | None = None
    all: Annotated[bool, about('For "list": finished tasks too.')] = False

    def run(self, memory: Memory, caller: Caller) -> object:
        if self.action == "list":
            return memory.task_list(all=self.all, project=self.project)
        task = needed(self.task, "task", self.action)
        if self.action == "add":
            return memory.task_add(task, project=self.project, due=self.due)
        change = {
            "start": memory.task_start,
            "block": memory.task_block,
            "done": memory.task_done,
            "cancel": memory.task_cancel,
            "reopen": memory.task_reopen,
        }
        return change[self.action](task)


class Knowledge(Tool, frozen=True):
    """The knowledge base: titled how-tos and reference notes, which all of the owner's agents and machines
    read. Put nothing private there. memory_search finds its entries too."""

    name, label, destructive = "memory_kb", "Knowledge base", True
    open_to, stores = ("owner", "subagent"), ("title", "content")

    action: Literal["list", "get", "add", "edit", "remove"]
    id: Annotated[str, about('Such as kb-012. For "get", "edit" and "remove".')] | None = None
    title: str | None = None
    content: str | None = None
    project: str | None = None
    tags: list[str] | None = None
    query: Annotated[str, about('For "list": only entries about this.')] | None = None

    def run(self, memory: Memory, caller: Caller) -> object:
        if self.action == "list":
            found = memory.kb_list(project=self.project, query=self.query, audience=caller.audience).entries
            shown = [
                {
                    "id": e.id,
                    "title": e.title,
                    "project": e.project,
                    "start": clip(e.content, _PREVIEW_TOKENS),
                }
                for e in found[:_LISTED]
            ]
            return {"entries": shown, "more": len(found[_LISTED:])}
        if self.action == "get":
            return memory.kb_get(needed(self.id, "id", "get"), audience=caller.audience)
        caller.require("owner")
        if self.action == "add":
            title, content = needed(self.title, "title", "add"), needed(self.content, "content", "add")
            return memory.kb_add(title=title, content=content, project=self.project, tags=self.tags or ())
        entry = needed(self.id, "id", self.action)
        if self.action == "remove":
            return memory.kb_rm(entry)
        return memory.kb_edit(
            entry, title=self.title, content=self.content, project=self.project, tags=self.tags or None
        )


class Publish(Tool, frozen=True):
    """Publish once. Before you post an article anywhere public, "claim" its channel and title, and go on
    only if `granted` is true. Afterwards call "done", or "release" if it surely was not posted. If you
    cannot tell, leave the claim and ask the owner. Not for chat replies."""

    name, label = "memory_publish", "Publish claims"
    open_to = ("owner", "subagent")

    action: Literal["claim", "done", "release", "list"]
    channel: Annotated[str, about('For "claim": where it goes, such as blog or 小红书.')] | None = None
    title: Annotated[str, about('For "claim".')] | None = None
    id: Annotated[str, about('For "done" and "release": the claim\'s id.')] | None = None
    url: Annotated[str, about('For "done": where it can be read.')] | None = None

    def run(self, memory: Memory, caller: Caller) -> object:
        if self.action == "list":
            claims = memory.publish_list().claims
            return {"claims": claims[:_LISTED], "more": len(claims[_LISTED:])}
        if self.action == "claim":
            return memory.publish_claim(
                needed(self.channel, "channel", "claim"), needed(self.title, "title", "claim")
            )
        claim = needed(self.id, "id", self.action)
        if self.action == "done":
            return memory.publish_done(claim, url=self.url)
        return memory.publish_release(claim)
