"""Plugins, fixtures, config, the workspace snapshot and the lint loop."""
