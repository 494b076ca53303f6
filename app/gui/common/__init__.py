"""Widgets and services that every page uses."""
