"""The Data panel: from a folder of photographs to labelled training data."""
