"""Tell someone, through Apprise, what changed or broke."""

import logging
import re
from collections.abc import Iterator, Sequence

from wrapsmith.run.jobs.file import JobFile
from wrapsmith.run.jobs.report import CHANGES, SiteReport
from wrapsmith.run.jobs.secrets import Secrets
from wrapsmith.sinks.columns import Row
from wrapsmith.sinks.schema import OWN
from wrapsmith.sinks.text import to_json
from wrapsmith.values.text import collapse

_MENTION = re.compile(r"(?<![\w/])@(?=\w)|<(?=[!@])")
_LISTED = 20  # changes in one notice
_VALUE_LENGTH, _REASON_LENGTH = 80, 300


def send_notices(job: JobFile, reports: Sequence[SiteReport]) -> list[str]:
    """Each address gets one notice, about the sites that name it. It gives a message for each notice that failed."""
    by_address: dict[str, list[SiteReport]] = {}
    for report in reports:
        for address in dict.fromkeys(report.run.site.notify):
            by_address.setdefault(address, []).append(report)
    failures = []
    for number, (address, own) in enumerate(by_address.items(), 1):
        secrets = Secrets(job.path.parent)
        expanded, news = secrets.expanded(address), [report for report in own if report.is_news]
        # An address holds its password, so messages give only its number.
        if problem := secrets.problem or _send(expanded, job, news):
            failures.append(
                f"Notice {number} of {len(by_address)} {'was not' if news else 'cannot be'} sent. {problem}"
            )
    return failures


def _send(address: str, job: JobFile, news: Sequence[SiteReport]) -> str | None:
    """With no news it only checks the address, so that a mistake shows before the day on which it matters."""
    import apprise

    causes = _Causes()
    logger = logging.getLogger("apprise")
    logger.addHandler(causes)
    try:
        sender = apprise.Apprise(asset=apprise.AppriseAsset(app_id="wrapsmith", app_desc="wrapsmith"))
        if not sender.add(address):
            return "Apprise does not understand its address."
        if not news:
            return None
        is_broken = any(report.run.status != "ok" for report in news)
        kind = apprise.NotifyType.WARNING if is_broken else apprise.NotifyType.INFO
        if sender.notify("\n".join(_lines(news)), _title(job, news), kind, body_format=apprise.NotifyFormat.TEXT):
            return None
    except Exception as error:  # in one of Apprise's many plugins; the other addresses must still be tried
        return f"Apprise raised {type(error).__name__}."
    finally:
        logger.removeHandler(causes)
    return causes.first or "The service did not take it."


class _Causes(logging.Handler):
    """Apprise says why a notice failed only in its log."""

    first = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self.first = self.first or record.getMessage()


def _title(job: JobFile, news: Sequence[SiteReport]) -> str:
    parts = _tally([report for report in news if report.counts])
    if broken := sum(report.run.status != "ok" for report in news):
        parts.append(f"{broken} {'site needs' if broken == 1 else 'sites need'} a look")
    return f"{_short(job.path.name)}: {', '.join(parts)}"


def _tally(reports: Sequence[SiteReport]) -> list[str]:
    totals = {change: sum(report.counts[change] for report in reports if report.counts) for change in CHANGES}
    return [f"{count:,} {change}" for change, count in totals.items() if count]


def _lines(news: Sequence[SiteReport]) -> Iterator[str]:
    share = max(1, _LISTED // max(1, sum(bool(report.sample) for report in news)))
    for report in sorted(news, key=lambda report: report.run.status == "ok"):
        status = [] if report.run.status == "ok" else [report.run.status]
        yield f"{_short(report.run.site.name)}: {', '.join([*status, *_tally([report])])}"
        if status:
            yield f"  {_short(report.run.reason, _REASON_LENGTH)}"
        yield from (f"  A repair is proposed in {proposal.path}." for proposal in report.proposals)
        yield from (f"  {_described(row, report)}" for row in report.sample[:share])
        if report.counts and (more := report.counts.total() - len(report.sample[:share])):
            yield f"  and {more:,} more"


def _described(row: Row, report: SiteReport) -> str:
    """Such as "changed Dune (/books/dune): price 9.99 → 8.49"."""
    part = report.run.part
    first = next((name for name in part.columns if name not in OWN and isinstance(row[name], str)), None)
    names = dict.fromkeys(filter(None, [first, *part.output.key])) or list(part.columns)[:1]
    headline, *key = (_short(row[name]) for name in names)
    old = ", ".join(f"{name} {_short(value)} → {_short(row[name])}" for name, value in (row["_old"] or {}).items())
    text = f"{row['_change']} {headline}{' (' + ', '.join(key) + ')' if key else ''}{': ' if old else ''}{old}"
    return _short(text, _REASON_LENGTH)


def _short(value: object, length: int = _VALUE_LENGTH) -> str:
    """On one line. A chat service would take `@everyone` in a page's text for a call to everyone."""
    text = to_json(value).decode() if isinstance(value, list | dict) else "(none)" if value is None else str(value)
    text = _MENTION.sub("\\g<0>\u200b", collapse(text))
    return text if len(text) <= length else text[: length - 1] + "…"
