"""The algorithms. Each brings its arguments to the core, and names the answer's fields."""
