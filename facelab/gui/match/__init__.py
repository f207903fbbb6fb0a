"""The Match panel: Harris points, correlation and RANSAC on two pictures."""
