"""Interest points: the auto-correlation matrix, its corner measure and that measure's peaks."""
