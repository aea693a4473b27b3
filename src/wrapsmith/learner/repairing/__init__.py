"""Mend a wrapper from the changed pages alone."""
