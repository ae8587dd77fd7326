"""The ssh-bootstrap command."""
