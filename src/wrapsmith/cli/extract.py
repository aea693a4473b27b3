"""`wrapsmith extract`: run a wrapper on pages, and write their rows."""

from functools import partial

import click

from wrapsmith.cli.delivery import deliver
from wrapsmith.cli.options import output_options
from wrapsmith.cli.sources import extraction_options, passed_over
from wrapsmith.errors import WrapsmithError
from wrapsmith.run.delivery import Output
from wrapsmith.run.extraction import Extraction
from wrapsmith.run.output import Origin
from wrapsmith.sinks.columns import columns_of


@click.command()
@output_options
@extraction_options
def extract(extraction: Extraction, output: Output) -> None:
    """Run a wrapper on pages, and write their rows.

    A SOURCE is a page, a URL, a folder, a glob, a zip, tar or WARC file, or - for a page on standard input.
    It exits with 1 if a page failed or is suspect, and with 3 if it had to stop.

    \b
    Example:
      wrapsmith learn examples/shop/page-1.html -o books.toml --examples examples/books.csv
      wrapsmith extract books.toml "examples/shop/page-*.html" -o rows.csv
    """
    if output.path and extraction.pages.reads_file(output.path):
        raise WrapsmithError(f"Cannot write {output.path}: it is also one of the pages. Give -o another place.")
    deliver(
        extraction.results,
        columns_of(extraction.wrapper.spec.fields),
        output,
        identity=extraction.fingerprints,
        total=extraction.pages.count,
        remarks=partial(passed_over, extraction),
        origin=Origin.of(click.get_current_context().params["wrapper"], extraction.wrapper),
    )
