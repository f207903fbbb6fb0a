"""Training: data sets, augmentation, feature search, mining, and runs on disk."""
