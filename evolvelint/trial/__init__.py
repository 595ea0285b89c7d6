"""Running a draft skill's own checks in a sandbox. Nothing but `evolvelint trial` runs a workspace's code."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
