"""The user's files, the private copy of them, and the processes that run there."""
