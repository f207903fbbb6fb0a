"""The Corners panel: auto-correlation, corner measures, scale and repeatability."""
