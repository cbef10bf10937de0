"""What Air keeps under `.air/local`."""
