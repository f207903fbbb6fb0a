"""The window. Panels hold no mathematics: they draw the steps that the engine yields."""
