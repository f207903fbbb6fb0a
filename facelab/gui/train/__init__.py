"""The Train panel: AdaBoost choosing rectangle features."""
