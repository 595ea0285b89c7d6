"""Built-in fixers, named like the rule families. Installed as `evolvelint.fixers`."""
