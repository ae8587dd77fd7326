"""What the aggregator and the adapter do when the driver is a real robot's, in real time."""
