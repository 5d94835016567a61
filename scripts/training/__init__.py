"""Training of the touch-indicator networks on synthetic clips."""
