"""One module for each part of the suite. Its `run` takes Settings and returns a Report."""
