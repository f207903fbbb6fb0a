"""Ways of looking at a scan. Each has its work for the worker, its overlay and its inspector."""
