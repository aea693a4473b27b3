"""Write the digest's page. Text is escaped, and markup and links from a site go through the sanitiser."""

import os
import posixpath
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from wrapsmith.page.links import LAZY_SOURCE, absolute, holds_link
from wrapsmith.page.sanitize import sanitized
from wrapsmith.run.digest.gathering import Content, Section
from wrapsmith.sources.http import without_credentials
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.report import Record

_COLUMN_WIDTH = 42  # characters in one of the page's columns
_BADGES = {"added": "New", "changed": "Changed", "removed": "Removed"}
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src * file:">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1>{time}</header>
<main>
{sections}
</main>
</body>
</html>
"""


def layout(title: str, sections: Sequence[Section], folder: Path, output: Path) -> str:
    """`folder` is where the sources' paths start, and `output` is where the page will be."""
    return _PAGE.format(
        title=escape(title),
        style=files(__package__).joinpath("style.css").read_text("utf-8"),
        time=_time(datetime.now()),
        sections="\n".join(_section(section, folder, output) for section in sections),
    )


def _section(section: Section, folder: Path, output: Path) -> str:
    source, content = section.source, section.content
    if source.url:
        address = without_credentials(source.url.strip())
        origin = address.split("/")[2]
    else:  # a saved page's links lead to the files beside it
        path = (folder / (source.file or "")).resolve()
        relative = os.path.relpath(path, output.resolve().parent) if path.drive == output.resolve().drive else None
        address, origin = quote(os.fsencode(Path(relative).as_posix())) if relative else path.as_uri(), path.name
    parts = [
        f"<h2>{escape(source.title)}</h2>",
        f'<p class="origin"><a href="{escape(address)}">{escape(origin)}</a> · {_time(section.time)}</p>',
    ]
    if section.problem:
        word, reason = section.problem
        parts.append(f'<p class="problem"><strong>{word}.</strong> {escape(reason)}</p>')
    classes = [section.problem[0].lower()] if section.problem else []
    if content:
        writer = _Writer(partial(_resolve, content.base or address))
        parts.append(writer.content(content, source.limit))
        classes += ["full"] if writer.table_width > _COLUMN_WIDTH else []
    kind = f' class="{" ".join(classes)}"' if classes else ""
    return f"<section{kind}>\n" + "\n".join(parts) + "\n</section>"


def _resolve(base: str, link: str) -> str:
    link = link.strip()
    if "://" in base:
        return absolute(link, base)
    if link.startswith("/") or ":" in link.partition("/")[0]:
        return f"https:{link}" if link.startswith("//") else link
    # Not `urljoin`, which drops the leading `../` of a relative base.
    return base + link if link[:1] in ("", "#", "?") else posixpath.join(posixpath.dirname(base), link)


class _Writer:
    def __init__(self, resolve: Callable[[str], str]) -> None:
        self._safe = partial(sanitized, resolve=resolve)
        self.table_width = 0
        """About how many characters the widest table needs."""

    def content(self, content: Content, limit: int | None) -> str:
        records = content.records
        if not any(value is not None for record in records for value in record.values()):
            return '<p class="more">Nothing was found.</p>'
        if not content.is_list:
            return self._details(records[0], content.fields)
        shown = [each for place, each in enumerate(records) if not limit or place < limit or each.get("_change")]
        more = f'<p class="more">And {len(records) - len(shown)} more.</p>' if len(shown) < len(records) else ""
        return self._records(shown, content.fields) + more

    def _records(self, records: list[Record], fields: dict[str, Field]) -> str:
        kinds = {_kind(field) for field in fields.values()}
        if "block" in kinds or any(field.fields for field in fields.values()):
            return "".join(f"<article>{self._details(record, fields)}</article>" for record in records)
        if kinds == {"text"} and len(fields) > 1:
            head = "".join(f"<th>{_label(name)}</th>" for name in fields)
            body = "\n".join(self._table_row(record, fields) for record in records)
            self.table_width = max(self.table_width, sum(_column_width(name, records) for name in fields))
            return f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>'
        return '<ul class="records">\n' + "\n".join(self._item(record, fields) for record in records) + "\n</ul>"

    def _table_row(self, record: Record, fields: dict[str, Field]) -> str:
        first, *rest = (self._shown(record, name, field) for name, field in fields.items())
        cells = "".join(f"<td>{cell}</td>" for cell in (_badge(record) + first, *rest))
        return f"<tr{_change_class(record)}>{cells}</tr>"

    def _shown(self, record: Record, name: str, field: Field) -> str:
        """The value, after the earlier one if it has changed."""
        value, old = self._value(record[name], field), record.get("_old") or {}
        if name not in old:
            return value
        return f"<del>{self._value(old[name], field) or 'none'}</del> <ins>{value or 'none'}</ins>"

    def _item(self, record: Record, fields: dict[str, Field]) -> str:
        """The first text is the headline, the first link is where it leads, and the first image stands beside it."""
        old = record.get("_old") or {}
        rest = [name for name in fields if record[name] is not None or name in old]

        def take(kind: str) -> str | None:
            single = (name for name in rest if record[name] is not None and not fields[name].many)
            name = next((name for name in single if _kind(fields[name]) == kind), None)
            if name and name not in old:  # a change is spelled out among the notes
                rest.remove(name)
            return name

        title, image = take("text"), take("image")
        headline = self._value(record[title], fields[title]) if title else ""
        if title and (link := take("link")):
            headline = self._safe(f'<a href="{escape(record[link])}">{headline}</a>')
        picture = self._value(record[image], fields[image]) if image else ""
        notes = " · ".join(self._note(record, name, fields[name]) for name in rest)
        return (
            f'<li{_change_class(record)}>{picture}<div dir="auto"><b>{_badge(record)}{headline}</b>'
            f"<small>{notes}</small></div></li>"
        )

    def _note(self, record: Record, name: str, field: Field) -> str:
        """A bare number says nothing without its name."""
        text = self._shown(record, name, field)
        is_bare = re.fullmatch(r"-?[\d.,]+", self._value(record[name], field))
        return f"{_label(name)} {text}" if is_bare else f'<span title="{_label(name)}">{text}</span>'

    def _details(self, record: Record, fields: dict[str, Field]) -> str:
        parts = [_badge(record)] if record.get("_change") else []
        for name, field in fields.items():
            if value := self._shown(record, name, field):
                is_block = _kind(field) in ("block", "image") or len(fields) == 1
                markup = f'<div class="block" dir="auto">{value}</div>'
                parts.append(markup if is_block else f'<dl><dt>{_label(name)}</dt><dd dir="auto">{value}</dd></dl>')
        return "\n".join(parts)

    def _value(self, value: Any, field: Field) -> str:
        if value is None:
            return ""
        if field.fields:
            return self._records(value, field.fields)
        if isinstance(value, dict):
            return "<br>".join(escape(f"{label}: {text or ''}") for label, text in value.items())
        kind = _kind(field)
        if isinstance(value, list):
            return (" " if kind in ("block", "image") else ", ").join(self._value(each, field) for each in value)
        if kind == "block":
            return self._safe(value)
        text = escape(str(value)).replace("\n", "<br>")
        if kind == "text":
            return text
        return self._safe(f'<img src="{text}" alt="">' if kind == "image" else f'<a href="{text}">{text}</a>')


def _badge(record: Record) -> str:
    change = record.get("_change")
    return f'<mark class="{change}">{_BADGES[change]}</mark> ' if change else ""


def _change_class(record: Record) -> str:
    return f' class="{record["_change"]}"' if record.get("_change") else ""


def _column_width(name: str, records: Sequence[Record]) -> int:
    """Long text may wrap, and a cell has some padding."""
    old = ((record.get("_old") or {}).get(name) for record in records)
    lengths = (len(f"{record[name] or ''}{value or ''}") for record, value in zip(records, old, strict=True))
    return min(max(len(name), *lengths), _COLUMN_WIDTH // 2) + 2


def _kind(field: Field) -> str:
    attribute = "" if field.cuts or field.reads_data else field.last_xpath.rpartition("@")[2]
    if field.type == "html":
        return "block"
    if field.type in ("text", "url") and (attribute in ("src", "poster") or LAZY_SOURCE.fullmatch(attribute)):
        return "image"
    return "link" if field.type == "url" or (field.type == "text" and holds_link(attribute)) else "text"


def _label(name: str) -> str:
    return escape(name[0].upper() + name[1:].replace("_", " "))


def _time(moment: datetime) -> str:
    moment = moment.astimezone()
    return f'<time datetime="{moment.isoformat(timespec="seconds")}">{moment.day} {moment:%b %Y, %H:%M %Z}</time>'
