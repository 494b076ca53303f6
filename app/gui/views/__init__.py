"""The views that the monitor and replay pages share."""
