"""The price of a finished journey, and the tickets to buy."""
