"""The one owner of walks: how long each is, how long it takes, and whether it is near enough."""
