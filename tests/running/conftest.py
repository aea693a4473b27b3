"""A small shop with every kind of field, and readers of each output that share no code with ours."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

WRAPPER = """format = 1

[records]
xpath = "//li[@class='book']"

[fields.title]
xpath = "./h2"

[fields.price]
xpath = "./b"
type = "price"
decimal = "."

[fields.stock]
xpath = "./u"
type = "integer"

[fields.day]
xpath = "./time"
type = "date"

[fields.tags]
xpath = "./i"
many = true

[fields.offers]
xpath = "./p"

[fields.offers.fields.seller]
xpath = "./em"

[fields.offers.fields.cost]
xpath = "./span"
type = "price"
decimal = "."
"""


class Shop:
    def __init__(self, folder):
        self.folder = folder
        self.wrapper = folder / "shop.toml"
        self.wrapper.write_text(WRAPPER)

    @staticmethod
    def page(*titles, price="£4.50"):
        books = "".join(
            f"<li class=book><h2>{title}</h2><b>{price}</b><u>3</u><time>2025-04-03</time><i>old</i><i>rare</i>"
            "<p><em>Ann</em><span>1.25</span></p><p><em>Bo</em></p></li>"
            for title in titles
        )
        return f"<!doctype html><html><meta charset=utf-8><body><ul>{books}</ul></body></html>".encode()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def fill(self, count):
        """Writes pages/, and returns its titles in order."""
        for number in range(count):
            self.write(f"pages/{number:04}.html", self.page(f"{number}a", f"{number}b"))
        return [f"{number}{letter}" for number in range(count) for letter in "ab"]

    def rows(self, name):
        path = self.folder / name
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in path.read_bytes().splitlines()]
        if path.suffix == ".json":
            return json.loads(path.read_bytes())
        if path.suffix == ".csv":
            with path.open(newline="", encoding="utf-8") as stream:
                return list(csv.DictReader(stream))
        if path.suffix == ".parquet":
            import pyarrow.parquet

            return pyarrow.parquet.read_table(path).to_pylist()
        if path.suffix == ".xlsx":
            import openpyxl

            header, *lines = openpyxl.load_workbook(path).active.values
            return [dict(zip(header, line, strict=True)) for line in lines]
        return self.query(name, "SELECT * FROM records ORDER BY _id")

    def titles(self, name):
        return [row["title"] for row in self.rows(name)]

    def query(self, name, sql):
        with closing(sqlite3.connect(self.folder / name, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(sql)]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(tmp_path)


@pytest.fixture
def extract(cli, shop):
    def extract(*arguments):
        result = cli("extract", shop.wrapper.name, *arguments)
        if result.stdout.startswith("{") or not result.stdout:
            result.rows = [json.loads(line) for line in result.stdout.splitlines()]
            result.titles = [row["title"] for row in result.rows]
        return result

    return extract
