"""Two views of a scene: correlation matching, RANSAC, and the geometry that they find."""
