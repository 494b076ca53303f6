"""The main window, its menus, and what opens in it."""
