"""A sheet of an Excel or OpenDocument workbook, read as the CSV file that it would be saved as."""

import csv
from datetime import time
from pathlib import Path
from typing import TextIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from belieftrack.domain.sources.delimited import CsvFile
from belieftrack.errors import DomainError


class Workbook(CsvFile):
    usual_decimal = "."
    delimiters = ","

    def _open(self, scratch: Path) -> TextIO:
        saved = scratch / "sheet.csv"
        try:
            with (
                CalamineWorkbook.from_path(self.path) as book,
                saved.open("w", encoding="utf-8", newline="") as file,
            ):
                rows = self._sheet(book).iter_rows()
                csv.writer(file).writerows(map(self._text, row) for row in rows)
        except CalamineError:
            # Its message may quote a cell.
            raise DomainError(
                "it cannot be read as a workbook; it may be damaged, cut short, locked with a "
                "password, or another kind of file"
            ) from None
        return saved.open(encoding="utf-8")

    def _sheet(self, book: CalamineWorkbook) -> CalamineSheet:
        if self.spec.table:
            names = [name for name in book.sheet_names if name == self.spec.table]
        else:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [sheet for sheet in sheets if sheet.height]
        if names and not filled:
            raise DomainError("it has no rows")
        if len(filled) != 1:
            raise DomainError(f"set `table` in [directory] to one of the sheets {book.sheet_names}")
        return filled[0]

    def _text(self, cell: object) -> str:
        if isinstance(cell, float):
            # Excel keeps 15 digits. A longer number gets an exponent, and is refused as a code.
            return f"{cell:.15G}".replace(".", self.decimal or ".")
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, time):
            return cell.isoformat("seconds" if cell.second else "minutes")
        # The header is looked for line by line, and a title may be wrapped in its cell.
        return " ".join(str(cell).splitlines())
