"""Measures the camera and the robot. See docs/rig.md."""
