"""Lessons in each format, and courses, through the commands."""

from argparse import Namespace

import mboe
from mboe.export.formats import FORMATS
from timing import inputs
from timing.measuring import command
from timing.tables import COSTS, cost_row, heading

SIZES = (1_000, 10_000)


def run(given: Namespace) -> None:
    files = [inputs.table(given.scratch / f"{size}.xlsx", inputs.course_rows(size)) for size in SIZES]
    heading("Rows", *COSTS)
    for suffix, *options in ((".pdf", "--count", "20"), *zip(FORMATS, strict=True)):
        out = given.scratch / f"lesson{suffix}"
        costs = [command("lesson", "lesson", file, "--lang", "gn", *options, "-o", out) for file in files]
        cost_row(f"`{' '.join(['lesson', *options])}` to {suffix}", SIZES, costs)
    courses = [mboe.create_course(file.with_suffix(".mboe"), lang="gn") for file in files]
    for course, file in zip(courses, files, strict=True):
        mboe.import_rows(course, file)
    for suffix in (".xlsx", ".ods"):
        out = given.scratch / f"course{suffix}"
        costs = [command("export_course", "export", course.path, "-o", out) for course in courses]
        cost_row(f"`export` to {suffix}", SIZES, costs)
