"""rules/ and fixers/ install inside the package, and pyproject.toml cannot say that beside a search for packages."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["evolvelint", "evolvelint.*"]), "evolvelint.rules", "evolvelint.fixers"])
