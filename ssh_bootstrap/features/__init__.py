"""The typed language of features and its generators (sections 2.2 and 4.1)."""
