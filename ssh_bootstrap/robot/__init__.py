"""Between a robot's physical units and the learner's unlabelled numbers."""
