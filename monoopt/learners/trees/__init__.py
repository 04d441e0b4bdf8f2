"""Decision trees: what they are all grown from, and one way to grow them in each other file."""
