"""Questions about many places at once: reach, matrices, figures per line and the graph."""
