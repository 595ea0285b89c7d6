"""What each agent host would load from a workspace."""
