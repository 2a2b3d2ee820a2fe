"""Walking: an OpenStreetMap extract and a feed's pathways as arrays, and the shortest walks along them."""
