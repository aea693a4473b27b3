"""Generators of candidates. They keep to quotas, and give no weights."""
