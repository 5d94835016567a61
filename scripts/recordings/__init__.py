"""Makes screen recordings with exact truth: play a scene in Chromium, draw the touches, encode."""
