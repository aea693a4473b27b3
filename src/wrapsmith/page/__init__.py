"""Parse pages and read their text. No other package imports the parser."""

from wrapsmith.page.dom import Element, Item, Node, Text
from wrapsmith.page.page import Page
from wrapsmith.page.standins import PageLike, as_page

__all__ = ["Element", "Item", "Node", "Page", "PageLike", "Text", "as_page"]
