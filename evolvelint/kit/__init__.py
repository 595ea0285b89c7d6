"""The machinery behind `evolvelint.testing`."""
