"""The rules of the `integrity` gate."""
