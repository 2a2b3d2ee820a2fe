"""Words: for messages, and for results as a terminal shows them."""
