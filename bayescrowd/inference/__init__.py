"""Ways to get a posterior. Each returns the groups of the same kind of DataTree."""
