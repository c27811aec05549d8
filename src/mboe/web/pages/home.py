"""The list of courses, and starting a new one."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from mboe.core.errors import MboeError
from mboe.core.languages import find_language, packaged_languages
from mboe.lessons.course import Course, entries_to_import
from mboe.lessons.entries import MAX_LABEL_CHARACTERS, READY, Status
from mboe.web.guards import MAX_UPLOAD_MEGABYTES
from mboe.web.intake import import_table, uploaded_table
from mboe.web.messages import describe
from mboe.web.rendering import address, go_to, locale_of, render
from mboe.web.workspace import TheWorkspace, Workspace

router = APIRouter()


@router.get("/")
@router.get("/courses")
def home(request: Request, workspace: TheWorkspace) -> Response:
    return _page(request, workspace)


@router.post("/courses")
def create(
    request: Request,
    workspace: TheWorkspace,
    title: Annotated[str, Form()] = "",
    lang: Annotated[str, Form()] = "",
    sheet: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
) -> Response:
    try:
        language, table = find_language(lang) if lang else None, uploaded_table(file, sheet)
        if table:
            entries_to_import(table, language)
        usual_title = table.path.stem[:MAX_LABEL_CHARACTERS] if table else language.name if language else ""
        course = workspace.create(title.strip() or usual_title, lang or None)
        return go_to(
            import_table(course, table, workspace.jobs[course.path]) if table else address(course, "add")
        )
    except MboeError as error:
        return _page(request, workspace, error, title, lang)


def _page(
    request: Request,
    workspace: Workspace,
    error: MboeError | None = None,
    title: str = "",
    lang: str | None = None,
) -> Response:
    courses, unreadable = [], []
    for path in workspace.paths().values():
        try:
            course = Course(path)
            counts = course.counts()
            courses.append((course, counts[Status.PENDING], sum(counts[status] for status in READY)))
        except MboeError as problem:
            unreadable.append(describe(problem, locale_of(request)))
    return render(
        request,
        "home",
        error=error,
        courses=courses,
        unreadable=unreadable,
        languages=packaged_languages(),
        folder=workspace.folder.resolve(),
        form={"title": title, "lang": lang},
        upload_limit=MAX_UPLOAD_MEGABYTES,
    )
