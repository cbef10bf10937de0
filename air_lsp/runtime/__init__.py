"""The one object that front ends hold."""
