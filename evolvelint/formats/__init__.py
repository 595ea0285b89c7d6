"""Parsers that keep positions and hold no policy."""
