"""The Qt user interface. No other package imports Qt."""
