"""The speed benchmark: each feature through each interface, beside the peers."""
