"""The docs agree with the program."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from release.reference import PAGE, commands, reference
from release.surface import settings
from support import REPOSITORY

from jizhu.cli import cli

PAGES = [*REPOSITORY.glob("README*.md"), *REPOSITORY.glob("docs/*.md")]


def read(page):
    return page.read_text(encoding="utf-8")


def test_the_reference_is_current():
    assert read(PAGE) == reference(), "run: uv run python tests/release/reference.py"


def test_every_command_has_an_example_of_itself():
    lacking = [c.command_path for c in commands() if f" {c.info_name}" not in c.command.example]
    assert lacking == []


def unknown_words(line):
    """The command names and flags in a `jizhu …` line that the program does not have."""
    command, words = cli, iter(shlex.split(line, comments=True)[1:])
    for word in words:
        if word in ("|", "<", ">", "&&", "&"):
            return
        if word in ("-w", "--workspace"):
            next(words)
        elif word.startswith("--"):
            flags = {flag for param in command.params for flag in (*param.opts, *param.secondary_opts)}
            yield from {word.partition("=")[0]} - flags - {"--help"}
        elif isinstance(command, click.Group) and re.fullmatch("[a-z-]+", word):
            if word not in command.commands:
                yield word
            command = command.commands.get(word, command)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_in_a_page_exist(page):
    text = read(page)
    blocks = "\n".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.DOTALL)).replace("\\\n", " ")
    lines = re.findall(r"`(jizhu [^`\n]+)`", text) + re.findall(r"(?m)^(?:\$ |uv run )?(jizhu .+)", blocks)
    assert [(line, word) for line in lines for word in unknown_words(line)] == []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.+)", read(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_every_setting_is_documented():
    text = read(REPOSITORY / "docs/settings.md")
    assert [name for name in settings() if not re.search(rf"\b{name.rpartition('.')[2]}\b", text)] == []


def test_both_readmes_give_the_same_commands_figures_and_links():
    def facts(name):
        text = re.sub(r"(?m) +#.*$", "", read(REPOSITORY / name)).replace(".zh.md", ".md")
        figures = sorted(re.findall(r"\d\.\d+|\d+%", text))
        return re.findall(r"```.*?```|\(docs/.*?\)", text, re.DOTALL), figures

    assert facts("README.md") == facts("README.zh.md")


def test_both_getting_started_guides_run_the_same_commands():
    def steps(name):
        return re.findall(r"(?m)^(?:\$ )?(?:jizhu|uv) \S+(?: install)?", read(REPOSITORY / "docs" / name))

    assert steps("getting-started.md") == steps("getting-started.zh.md") != []


def test_the_shell_completes_commands():
    asking = {"_JIZHU_COMPLETE": "bash_complete", "COMP_WORDS": "jizhu rec", "COMP_CWORD": "1"}
    program = Path(sys.executable).with_name("jizhu")
    assert subprocess.check_output([program], env=os.environ | asking, text=True) == "plain,recall\n"
