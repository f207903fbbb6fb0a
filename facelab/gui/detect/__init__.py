"""The Detect panel: a cascade on a picture, a video or a camera."""
