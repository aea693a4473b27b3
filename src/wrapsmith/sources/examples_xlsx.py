"""Read the cells of a workbook as text."""

import io
import warnings
import zipfile

from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.cell_formats import shown
from wrapsmith.sources.examples_csv import Line

_MAX_UNPACKED = 200 * 1024 * 1024


def sheet_lines(content: bytes) -> list[Line]:
    """The rows of the first sheet that holds a table. A sheet of one column may be notes, so it comes last."""
    try:
        import openpyxl
    except ImportError as error:
        raise WrapsmithError("reading a workbook needs the extra `xlsx`. Install it, or save as CSV.") from error
    narrow: list[Line] = []
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
                raise ValueError(f"it unpacks to more than {_MAX_UNPACKED >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no values
            for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state a wrong size
                rows = ([shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows())
                lines = [Line(number, row) for number, row in enumerate(rows, 1)]
                if sum(len(line.filled) > 1 for line in lines) > 1:
                    return lines
                if not any(line.filled for line in narrow):
                    narrow = lines
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise WrapsmithError(f"it cannot be read as an XLSX workbook ({error}). Save it as CSV.") from error
    return narrow
