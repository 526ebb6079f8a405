"""Projects: a page or a folder each under `memory/projects/`, and the index that lists them."""

import re

from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import BadInput, NotFound
from jizhu.knowledge.project_index import add_to_index, read_index
from jizhu.records.json_fields import label
from jizhu.text.document import Document
from jizhu.text.inert import inert_line
from jizhu.text.masking import mask
from jizhu.text.normal import bare
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

_FRONT_PAGES = ("readme.md", "index.md", "overview.md", "project.md", "context.md")
_UNFIT_FOR_A_FILE = re.compile(r'[/\\:*?"<>|#\[\]`]|^[.~_-]|\.(?:md)?$')
_MAX_NAME_BYTES = 200


class Project(Struct, frozen=True):
    name: str
    description: str
    path: str | None
    """Its front page; None if only the index names it."""
    files: list[str]
    indexed: bool


class Projects(Struct, frozen=True):
    projects: list[Project]


def _files_by_project(workspace: Workspace) -> dict[str, list[str]]:
    """Each project's files, the front page first."""

    def order(path: str) -> tuple[int, bool, str]:
        return path.count("/"), path.rpartition("/")[2].lower() not in _FRONT_PAGES, path

    found: dict[str, list[str]] = {}
    for path in sorted(workspace.scan().files, key=order):
        if (name := layout.project_of(path)) and name.lower() != "readme" and not layout.is_copy(path):
            found.setdefault(name, []).append(path)
    return dict(sorted(found.items()))


def _projects(index: Document, files: dict[str, list[str]]) -> list[Project]:
    folders = {bare(name): name for name in files}
    projects, unlisted = [], dict(files)
    for line in read_index(index, folders):
        folder = next((folders[key] for key in (bare(line.name), *sorted(line.keys)) if key in folders), "")
        paths = files.get(folder, [])
        if not paths or unlisted.pop(folder, []):
            projects.append(
                Project(mask(line.name), mask(line.description), next(iter(paths), None), paths, True)
            )
    return projects + [Project(name, "", paths[0], paths, False) for name, paths in unlisted.items()]


def list_projects(workspace: Workspace) -> list[Project]:
    """Those of the index in its order, then those that it lacks."""
    return _projects(workspace.read(layout.PROJECT_INDEX), _files_by_project(workspace))


def names_of(project: Project) -> set[str]:
    """What tasks and entries may call it, `bare`: its name in the index, or its folder's."""
    return {bare(project.name), bare(layout.project_of(project.path or "") or project.name)}


def find_project(workspace: Workspace, name: str) -> Project:
    name = label(name, "name")
    for project in list_projects(workspace):
        if bare(name) in names_of(project):
            return project
    raise NotFound(
        tr(
            'There is no project "{name}". See `jizhu project list`, or make it with `project add`.',
            name=name,
        )
    )


def _new_page(name: str, files: dict[str, list[str]]) -> str:
    unfit = _UNFIT_FOR_A_FILE.search(name) or bare(name) in ("", "index", "readme")
    folder = f"{layout.PROJECTS}/{name}/README.md"
    if unfit or len(name.encode()) > _MAX_NAME_BYTES or not layout.is_memory_file(folder):
        raise BadInput(
            tr(
                '"{name}" cannot name a project\'s folder. Use a short name of words and hyphens.',
                name=name[:80],
            )
        )
    single_pages = sum(paths[0].count("/") == 2 for paths in files.values())
    return f"{layout.PROJECTS}/{name}.md" if 2 * single_pages > len(files) else folder


def add_project(workspace: Workspace, name: str, description: str | None) -> Project:
    """Make its page unless it has one, and list in the index every project that is missing there."""
    name = label(name, "name")
    about = label(description, "description") if description and description.strip() else ""

    def complete(index: Document) -> None:
        if not index.text.strip():
            index.set_text("# 项目索引\n" if workspace.language(name + about) == "zh" else "# Projects\n")
        for project in _projects(index, files):
            if project.path and not project.indexed:
                listed = read_index(index, set(map(bare, files)))
                target = project.path.removeprefix(f"{layout.PROJECTS}/")
                said = about if bare(project.name) == bare(name) else ""
                add_to_index(index, listed, project.name, target, said, workspace.today())

    with change(workspace, tr("Added the project {name}", name=name)):
        if not any(project.path and bare(name) in names_of(project) for project in list_projects(workspace)):
            page = _new_page(name, _files_by_project(workspace))
            workspace.create(page, f"# {name}\n" + (f"\n{inert_line(about)}\n" if about else ""))
        files = _files_by_project(workspace)
        workspace.edit(layout.PROJECT_INDEX, complete)
        return find_project(workspace, name)
