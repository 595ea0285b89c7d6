"""The answers of `evolvelint hook` to an agent's tool calls."""
