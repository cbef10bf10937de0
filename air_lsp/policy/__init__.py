"""What the user has allowed."""
