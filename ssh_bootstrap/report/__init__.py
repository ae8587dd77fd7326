"""Plain words, figures and the HTML page."""
