"""The courses that the app may open: those in one folder, and the one that was named at the start."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Annotated

import regex
from fastapi import Depends, HTTPException, Request

from mboe.api.suggestions import suggest
from mboe.core.errors import MboeError
from mboe.core.files import is_device_name
from mboe.core.messages import Message
from mboe.core.tables import Table
from mboe.core.text import nfd
from mboe.lessons.course import SUFFIX, Course
from mboe.web.jobs import Job
from mboe.web.recent import Recent

# A request waits this long for the model, so that short work needs no progress bar.
_WAIT_SECONDS = 0.3


@dataclass(frozen=True)
class Notice:
    """What a form just did, for the page that follows it."""

    lines: Sequence[Message]
    import_step: int = 0  # that its Undo takes back
    upload: str = ""  # the token of a table whose other differences can still be looked at


class Workspace:
    def __init__(self, folder: Path, named: Path | None = None, *, language: str = "") -> None:
        """If the `named` course does not exist yet, the first new course takes its name."""
        self.folder, self.named = folder, named
        self.language = language  # the computer's, when mboe was started from its desktop
        self.quit: Callable[[], None] = lambda: None
        self.notices = Recent[Notice](100)
        self.uploads = Recent[Table](5)
        self.texts = Recent[str](20)
        self.picked = Recent[list[str]](20)
        self._made = Recent[str](100)
        self._jobs: dict[tuple[Path, str], Job] = {}
        self._making = threading.Lock()

    def paths(self) -> dict[str, Path]:
        # On a USB stick or a shared drive, macOS puts a hidden `._NAME` beside each file.
        found = [*sorted(self.folder.glob(f"[!.]*{SUFFIX}")), *filter(None, [self.named])]
        return {path.name: path for path in found if path.is_file()}

    def free_path(self, title: str) -> Path:
        """Where a new course goes. Call it inside `once`, so that two never take the same path."""
        if self.named and not self.named.exists():
            return self.named
        bare = regex.sub(r"\p{M}", "", nfd(title).lower())
        stem = "-".join(regex.findall("[a-z0-9]+", bare))[:50] or "curso"
        paths = (self.folder / (f"{stem}-{n}{SUFFIX}" if n > 1 else stem + SUFFIX) for n in count(1))
        return next(path for path in paths if not is_device_name(path.name) and not path.exists())

    def once(self, token: str, make: Callable[[], str]) -> str:
        """The address that `make` gives. A form that is sent twice has one token, and makes one course."""
        with self._making:
            address = self._made.get(token) or make()
            self._made.keep(address, token)
            return address

    def job_of(self, course: Course) -> Job:
        return self._jobs.setdefault((course.path, course.id), Job())

    def catch_up(self, course: Course, *, delay: float = 0, wait: float = _WAIT_SECONDS) -> None:
        """Have the model learn what is new and fill in the suggestions, in the background."""
        self.job_of(course).start(suggest, course, delay=delay, wait=wait)


def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


TheWorkspace = Annotated[Workspace, Depends(_workspace)]


def course_named(name: str, workspace: Workspace) -> Course:
    if (path := workspace.paths().get(name)) is None:
        raise HTTPException(404)
    return Course(path)


def _course(name: str, request: Request, workspace: TheWorkspace) -> Course:
    course = course_named(name, workspace)
    if request.query_params.get("course_id", course.id) != course.id:
        raise MboeError(
            Message(
                "app.other_course",
                "Not saved: this page is from another course of the same name. Load it again.",
            )
        )
    return course


TheCourse = Annotated[Course, Depends(_course)]
