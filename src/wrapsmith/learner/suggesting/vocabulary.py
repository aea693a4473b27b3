"""The words by which suggestions are ranked and named."""

import re

from wrapsmith.learner.index.lexicon import words

OF_LISTS = words(
    "item, result, product, post, card, row, list, listing, entry, article, comment, message, search, tile, grid, "
    "table, thread, job, review, filter, facet, tab, link, section, category, widget, col, content, option"
)
OF_CONTROLS = words("button, btn, action, share, icon, avatar, cart, compare, wishlist, more, tooltip, reply, menu")
OF_LINKS = words("author, brand, category, company, genre, location, member, profile, tag, user")

# Most class names are about looks. These words are about content.
TELLING = words(
    "address, amount, author, availability, blurb, brand, byline, caption, category, citation, city, comment, "
    "company, contributor, country, date, description, discount, duration, email, excerpt, genre, headline, "
    "ingredient, instruction, location, message, name, note, phone, plot, price, publisher, quote, rank, rating, "
    "review, salary, score, seller, series, sku, snippet, status, step, stock, subject, subtitle, summary, synopsis, "
    "tag, time, title, user, username, version, vote, year"
)
ABOUT_LOOKS = words(
    "block, body, bold, bottom, box, button, card, cell, col, column, container, content, dark, data, default, detail, "
    "field, font, footer, group, header, heading, hidden, holder, icon, info, inline, inner, item, label, large, left, "
    "light, line, link, list, main, medium, meta, middle, muted, normal, outer, primary, right, row, secondary, "
    "section, small, span, style, text, top, value, wrap, wrapper, first, last, long, short, mini, more, "
    "only, result, search, white, grey, gray"
)
STYLING = re.compile(r"(?:[a-z]{1,2}|text|font|align|justify|leading|tracking|color|line|hide|show|btn|border|col)-")
