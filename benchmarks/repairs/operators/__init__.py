"""Ways to break the sources, a module for each kind of break."""
