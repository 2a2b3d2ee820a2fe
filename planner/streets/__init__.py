"""An OpenStreetMap extract as arrays, and the shortest ways along them."""
