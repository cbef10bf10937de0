"""The search over candidates, and the gates that judge them."""
