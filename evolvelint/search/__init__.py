"""Recall: finding the passages of a workspace's memory that answer a question."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
