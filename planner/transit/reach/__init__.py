"""Travel times to many places at once."""
