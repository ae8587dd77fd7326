"""Views and (view, action, view) schemas (section 7)."""
