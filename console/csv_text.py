"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet that is set to other separators ignores the quotes, and starts cells in the middle of ours.
# Some also read the full-width forms of the four signs.
_FORMULA_START = re.compile(r'^(?=[\t\r\n])|(?:^|[;\t\r\n])(?:[^\S\t\r\n]|")*+(?=[=+\-@\uff1d\uff0b\uff0d\uff20])')


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([_FORMULA_START.sub(r"\g<0>'", c) for c in row] for row in rows)
    return text.getvalue()
