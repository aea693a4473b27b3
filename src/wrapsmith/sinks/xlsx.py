"""An Excel workbook. Each cell is written by its type, so that no text becomes a formula or a link."""

import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from wrapsmith.errors import WrapsmithError
from wrapsmith.sinks.columns import Column, Columns, Row
from wrapsmith.sinks.format import OutputFormat
from wrapsmith.sinks.limits import in_utc
from wrapsmith.sinks.schema import OWN
from wrapsmith.sinks.spreading import spread
from wrapsmith.sinks.text import iso, to_json

MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_TOO_WIDE = f"A sheet holds at most {_MAX_COLUMNS:,} columns. Use another format."
_MAX_CHARACTERS = 32_767
_MAX_DIGITS = 15
_FIRST_DAY = (1900, 3)  # Excel counts a 29 February 1900, so earlier days differ between spreadsheets


class Xlsx(OutputFormat):
    can_append = False

    def __init__(self, path: Path, columns: Columns) -> None:
        super().__init__(path, columns)
        if len(columns) > _MAX_COLUMNS:
            raise WrapsmithError(_TOO_WIDE)

    def write(self, draft: Path, rows: Iterable[Row], *, append: bool) -> None:
        with spread(self.columns, rows, self.notes) as (columns, flat):
            if len(columns) > _MAX_COLUMNS:
                raise WrapsmithError(_TOO_WIDE)
            self._write_book(draft, columns, flat)

    def _write_book(self, draft: Path, columns: Columns, rows: Iterable[Row]) -> None:
        with tempfile.TemporaryDirectory(prefix="wrapsmith-") as scratch:
            book = xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
            self._styles = {
                str: book.add_format({"bold": True}),
                date: book.add_format({"num_format": "yyyy-mm-dd"}),
                datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            }
            sheet, line = self._new_sheet(book, columns), 1
            for row in rows:
                if line == MAX_ROWS:
                    self.notes[f"A sheet holds {MAX_ROWS:,} rows, so the rest go on in another sheet"] += 1
                    sheet, line = self._new_sheet(book, columns), 1
                for place, name in enumerate(columns):
                    if row[name] is not None:
                        self._write_cell(sheet, (line, place), name, row[name])
                line += 1
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None

    def _new_sheet(self, book: Any, columns: Columns) -> Any:
        count = len(book.worksheets())
        sheet = book.add_worksheet(f"records {count + 1}" if count else "records")
        sheet.freeze_panes(1, 0)
        for place, (name, column) in enumerate(columns.items()):
            sheet.set_column(place, place, 32 if column.type is str else 19)
            _write_text(sheet, (0, place), name, self._styles[str])
        return sheet

    def _write_cell(self, sheet: Any, place: tuple[int, int], name: str, value: Any) -> None:
        if isinstance(value, int | Decimal):
            text = f"{Decimal(value):f}"
            if len(text.replace(".", "").strip("-0")) <= _MAX_DIGITS and len(text) < 300:
                sheet.write_number(*place, value)
                return
            self.notes[f"{name}: Excel holds numbers of {_MAX_DIGITS} digits, so a longer one is written as text"] += 1
        elif isinstance(value, date):
            if (value.year, value.month) >= _FIRST_DAY:
                if isinstance(value, datetime) and value.tzinfo:
                    self.notes[f"{name}: Excel keeps no offset, so a time that has one is written in UTC"] += 1
                    value = in_utc(value)
                sheet.write_datetime(*place, value, self._styles[type(value)])
                return
            self.notes[f"{name}: Excel has no dates before March 1900, so one is written as text"] += 1
            text = iso(value)
        else:
            text = value if isinstance(value, str) else to_json(value).decode()
        _write_text(sheet, place, self._shortened(text, name))

    def _shortened(self, text: str, name: str) -> str:
        # Excel counts in UTF-16, where an emoji is two characters.
        if 2 * len(text) <= _MAX_CHARACTERS or len(units := text.encode("utf-16-le")) <= 2 * _MAX_CHARACTERS:
            return text
        self.losses[f"{name}: a cell in Excel holds {_MAX_CHARACTERS:,} characters, so a longer text is cut"] += 1
        return units[: 2 * _MAX_CHARACTERS].decode("utf-16-le", errors="ignore")

    def stored_columns(self) -> Columns:
        return {name: OWN.get(name, Column()) for name in next(self.read(), {})}

    def read(self) -> Iterator[dict[str, Any]]:
        """The cells as they stand, which is enough to tell what replacing the workbook would lose."""
        import openpyxl

        try:
            with self.path.open("rb") as stream, closing(openpyxl.load_workbook(stream, read_only=True)) as book:
                for sheet in book:
                    lines = sheet.values
                    names = list(map(str, next(lines, ())))
                    yield from (dict(zip(names, cells, strict=False)) for cells in lines)
        except Exception as error:  # openpyxl has no root for its errors
            raise ValueError(error) from error

    def has_rows(self) -> bool:
        try:
            with zipfile.ZipFile(self.path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
                return sheet.read(4 << 20).count(b"<row ") > 1
        except (zipfile.BadZipFile, KeyError) as error:
            raise ValueError(error) from error


def _write_text(sheet: Any, place: tuple[int, int], text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it into the sheet's XML unescaped.
        sheet.write_rich_string(*place, text[0], text[1], text[2:])
    else:
        sheet.write_string(*place, text, style)
