"""Files, downloads and their copies: the bytes of feeds and live data."""
