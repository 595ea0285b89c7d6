"""A released import path. The code is in OpenClaw's package."""

from evolvelint.hosts.openclaw.config_rule import OpenClawConfig as OpenClawConfig
from evolvelint.hosts.openclaw.config_rule import openclaw_config as openclaw_config

__all__ = ["OpenClawConfig"]
