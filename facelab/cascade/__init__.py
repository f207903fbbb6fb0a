"""Cascades of boosted rectangle features: the model, its files, and the scan of a picture."""
