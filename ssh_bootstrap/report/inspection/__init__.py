"""What `inspect` says and shows."""
