"""Decide among candidates: by the laws first, and then by the trained model."""
