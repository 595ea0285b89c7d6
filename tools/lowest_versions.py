"""Print a pip constraints file that holds each dependency to the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path


def lowest_versions(pyproject: str) -> list[str]:
    project = tomllib.loads(pyproject)["project"]
    extras = project["optional-dependencies"]
    # Of the development tools, only pytest is also the users': the test kit is a plugin of it.
    pytest = [it for it in extras.pop("dev") + extras.pop("test") if it.startswith("pytest>")]
    pins = []
    for requirement in [*project["dependencies"], *(it for extra in extras.values() for it in extra), *pytest]:
        if not (floor := re.match(r"([\w.-]+)>=([\d.]+)", requirement)):
            raise ValueError(f"{requirement} names no lowest version")
        pins.append(f"{floor[1]}=={floor[2]}")
    return pins


if __name__ == "__main__":
    print(*lowest_versions((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8")), sep="\n")
