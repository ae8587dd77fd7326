"""Many runs from one YAML file: robots x worlds x faults x methods x seeds."""
