"""The server's processes: one supervisor keeps a shared folder up to date, and the workers serve what is in it."""
