"""The Boost panel: a playground for boosting on points."""
