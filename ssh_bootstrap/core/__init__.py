"""What every layer shares: samples, model schemas, files and errors."""
