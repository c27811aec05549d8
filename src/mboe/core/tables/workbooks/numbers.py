"""Numbers, dates and times. Excel stores all three as numbers, which only their format tells apart."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from mboe.core.tables.table import Cell


def number_cell(number: float, number_format: str | int = 0, from_1904: bool = False) -> Cell:
    """`number_format` is a code, or the number of a built-in one. Workbooks store 7 as 7.0."""
    if number_format not in (0, "General") and (as_date := _date_reader(number_format, from_1904)):
        with suppress(OverflowError, ValueError):
            return _without_midnight(as_date(number))
    return int(number) if number.is_integer() else number


def iso_cell(text: str) -> Cell:
    """A date, a time or a duration in ISO 8601. What cannot be one stays text."""
    from openpyxl.utils.datetime import from_ISO8601

    try:
        return _without_midnight(from_ISO8601(text) or text)
    except (OverflowError, ValueError):
        return text


def _without_midnight(moment: Cell) -> Cell:
    return (
        moment.date()
        if isinstance(moment, datetime.datetime) and moment.time() == datetime.time()
        else moment
    )


@lru_cache(maxsize=1024)
def _date_reader(number_format: str | int, from_1904: bool) -> Callable[[float], Cell] | None:
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    code = BUILTIN_FORMATS.get(number_format, "") if isinstance(number_format, int) else number_format
    epoch, is_duration = MAC_EPOCH if from_1904 else WINDOWS_EPOCH, is_timedelta_format(code)
    return (lambda number: from_excel(number, epoch, is_duration)) if is_date_format(code) else None
