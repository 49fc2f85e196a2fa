"""Times every route, page and command on synthetic data of a usual size and ten times that."""
