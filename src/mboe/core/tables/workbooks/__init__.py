"""The visible sheets of an XLSX, XLS or ODS file, with each cell as its writer sees it."""

from collections.abc import Iterable
from pathlib import Path

from mboe.core.archives import open_archive
from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.core.tables.limits import OverLimitError, too_large
from mboe.core.tables.workbooks.sparse import SparseSheet


def workbook_sheets(data: bytes, path: Path) -> dict[str, SparseSheet]:
    """Those that hold something, by name."""
    from mboe.core.tables.workbooks import ods, xls, xlsx, xml_parts

    sheets: Iterable[SparseSheet]
    try:
        if not data.startswith(b"PK"):
            sheets = xls.sheets(data)
        else:
            archive = open_archive(data, path)
            xml_parts.check_tag_count(archive)
            sheets = ods.sheets(archive) if ods.CONTENT in archive.namelist() else xlsx.sheets(archive)
        filled = {sheet.name: sheet for sheet in sheets if sheet.cells}
        if any(sheet.runs_off_the_grid for sheet in filled.values()):
            raise OverLimitError
        return filled
    except OverLimitError:
        raise too_large(path) from None
    except (FileError, MemoryError):
        raise
    except Exception as error:  # zip, XML and XLS parsers each raise many kinds
        raise FileError(
            path,
            Message(
                "table.damaged_workbook",
                "is damaged, locked with a password or not a spreadsheet. Save it again as XLSX or ODS.",
            ),
        ) from error
