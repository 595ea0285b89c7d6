"""What the coding agents share in judging their JSON, TOML and YAML files."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
