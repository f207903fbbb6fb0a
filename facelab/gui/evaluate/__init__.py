"""The Evaluate panel: curves and mistakes of models on labelled pictures."""
