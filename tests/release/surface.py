"""What the user docs show, and so a program may rely on, one fact a line.

Run this file to add what is new to surface.txt.
"""

import ast
import inspect
import re
import typing
from functools import cache
from pathlib import Path

import click
import msgspec.inspect as shapes

import jizhu
from jizhu import errors
from jizhu.cli import cli
from jizhu.server import openapi, routes
from jizhu.tools import TOOLS
from jizhu.workspace.settings import Settings

PINNED = Path(__file__).with_name("surface.txt")
ROOT = Path(__file__).parents[2]
NOT_FOR_USERS = {"benchmarks.md", "contributing.md"}


def keys(shape, at=""):
    """The path of each JSON key in a type."""
    for field in getattr(shape, "fields", ()):
        yield f"{at}{field.encode_name}"
        yield from keys(field.type, f"{at}{field.encode_name}.")
    for inner in (
        *getattr(shape, "types", ()),
        getattr(shape, "item_type", None),
        getattr(shape, "type", None),
    ):
        yield from keys(inner, at) if inner else ()


def settings():
    return list(keys(shapes.type_info(Settings)))


@cache
def names_in(module):
    """With those that it imports only for type checkers."""
    names = dict(vars(module))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.If):
            exec(ast.unparse(node.body), names)
    return names


def methods():
    for name, method in inspect.getmembers(jizhu.Memory, inspect.isfunction):
        is_for_the_dashboard = method.__module__ == "jizhu.api.views"
        if name == "__init__" or not (name.startswith("_") or is_for_the_dashboard):
            yield f"method {name}"
            for place, argument in enumerate(list(inspect.signature(method).parameters.values())[1:], 1):
                position = "" if argument.kind == argument.KEYWORD_ONLY else f" at {place}"
                default = "" if argument.default is argument.empty else f" = {argument.default!r}"
                yield f"method {name} takes {argument.name}{position}{default}"
            result = typing.get_type_hints(method, names_in(inspect.getmodule(method))).get("return")
            yield from (f"method {name} gives {key}" for key in keys(shapes.type_info(result)))


def commands(command=cli, path="jizhu"):
    yield f"command {path}"
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    yield from (f"command {path} takes {param.name} at {place}" for place, param in enumerate(arguments, 1))
    for param in command.params:
        if param not in arguments and (command is cli or param.name not in ("json", "workspace")):
            yield from (f"command {path} takes {flag}" for flag in (*param.opts, *param.secondary_opts))
    for name, child in getattr(command, "commands", {}).items():
        yield from () if child.hidden else commands(child, f"{path} {name}")


def http():
    document = openapi.document(routes.GROUPS, needs_token=False)

    def properties(content):
        schema = content.get("content", {}).get("application/json", {}).get("schema", {})
        return (
            document["components"]["schemas"]
            .get(schema.get("$ref", "").rpartition("/")[2], schema)
            .get("properties", ())
        )

    for path, operations in document["paths"].items():
        for verb, operation in operations.items():
            yield (route := f"route {verb.upper()} {path}")
            taken = [
                *(p["name"] for p in operation.get("parameters", ())),
                *properties(operation.get("requestBody", {})),
            ]
            yield from (f"{route} takes {name}" for name in taken)
            yield from (f"{route} gives {name}" for name in properties(operation["responses"]["200"]))


def surface():
    kinds = [kind for _, kind in inspect.getmembers(errors, inspect.isclass)]
    return {
        *(f"export {name}" for name in jizhu.__all__),
        *(f"error {kind.code}" for kind in kinds if issubclass(kind, jizhu.JizhuError)),
        *(f"setting {name}" for name in settings()),
        *(f"tool {name}" for name in TOOLS),
        *(f"tool {name} takes {key}" for name, tool in TOOLS.items() for key in tool.schema()["properties"]),
        *methods(),
        *commands(),
        *http(),
    }


@cache
def code_in_docs():
    """What each page sets as code."""
    pages = [ROOT / "README.md", *(page for page in ROOT.glob("docs/*.md") if page.name not in NOT_FOR_USERS)]
    return ["\n".join(re.findall(r"(?s)```.*?```|`[^`]+`", page.read_text("utf-8"))) for page in pages]


def shows(code, name):
    """`task_add` is shown by `task add` too, and `dry_run` by `--dry-run`."""
    pattern = "[ _-]".join(map(re.escape, re.split("[ _-]", name.lstrip("-"))))
    return re.search(rf"(?<!\w){pattern}(?!\w)", code)


def is_shown(fact):
    """Whether one page has its names. Arguments go with their owner, as all fronts share them."""
    subject, _, key = fact.partition(" ")[2].partition(" takes ")[0].partition(" gives ")
    subject = subject.removeprefix("jizhu ").replace("__init__", "Memory")
    names = [name for name in (*subject.split("."), *key.split(".")) if name]
    return any(all(shows(code, name) for name in names) for code in code_in_docs())


def documented():
    return set(filter(is_shown, surface()))


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | documented())), encoding="utf-8")
