"""The seeded recipes of the shipped models. Each skips the parts that its work folder has."""
