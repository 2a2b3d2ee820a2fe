"""Travel times from many origins at once, for reach and matrices."""
