"""What a fit learns, one kind to a file. Each composes the layers below for its own kind."""
