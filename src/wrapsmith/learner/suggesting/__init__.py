"""Find a page's lists and columns with no examples, and make wrappers of them."""
