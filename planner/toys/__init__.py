"""Classic problems for the search core."""
