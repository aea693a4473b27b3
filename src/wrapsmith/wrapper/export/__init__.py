"""Write a wrapper as Python that needs only parsel."""
