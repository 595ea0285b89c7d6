"""Built-in rules, one module per family. Installed as `evolvelint.rules`."""
