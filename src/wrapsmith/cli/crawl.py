"""`wrapsmith crawl`: from a live site to a table."""

from dataclasses import replace
from pathlib import Path

import click

from wrapsmith.cli.delivery import deliver, is_device
from wrapsmith.cli.flags import flags_of
from wrapsmith.cli.options import output_options, wrapper_argument
from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.run.output import Output
from wrapsmith.wrapper.wrapper import load


@click.command()
@wrapper_argument
@click.argument("urls", metavar="URL...", nargs=-1)
@output_options
@click.option(
    "--retry-failed", is_flag=True, help="Keep what the last run to this file got, and go on from what failed."
)
@flags_of(CrawlOptions)
def crawl(wrapper: str, urls: tuple[str, ...], output: Output, retry_failed: bool, options: CrawlOptions) -> None:
    """Extract from a live site, following the wrapper's next-page link.

    In place of a URL, name a file that lists some, or - for standard input. It obeys robots.txt, and stays on the
    hosts of the start URLs.

    \b
    Example:
      python -m http.server 8000 --bind 127.0.0.1 --directory examples/shop &
      wrapsmith crawl examples/digest/books.toml http://127.0.0.1:8000/page-1.html -o books.csv
    """
    from wrapsmith.run.crawl.api import origin_of, prepare
    from wrapsmith.run.crawl.retry import FailedRun

    if options.warc and output.path and Path(options.warc).resolve() == output.path.resolve():
        raise WrapsmithError("--warc and -o name the same file.")
    failed_run = None
    if output.path and not is_device(output.path):
        failed_run = FailedRun(output.path, is_wanted=retry_failed, adds_rows=output.append and not output.is_compared)
    if retry_failed:
        if not failed_run:
            raise WrapsmithError("--retry-failed needs the file of the earlier run. Give it with -o.")
        output = replace(output, resume=True)  # a run that was killed is finished first
    crawler = prepare(load(wrapper), urls, options, resumable=output.path is not None, failed_run=failed_run)
    plan = crawler.plan
    for sentence in plan.renamed:
        say(f"Note: {sentence}")
    if plan.lacks_next_page:
        say(f"Note: {wrapper} has no next-page link, so only the start URLs are read. See `learn --next-page`.")
    origin = origin_of(crawler, wrapper, options, output)
    deliver(crawler.results, crawler.columns, output, identity=crawler.identity, remarks=crawler.remarks, origin=origin)
