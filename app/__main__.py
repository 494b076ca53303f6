"""`python -m app` is `smglive`."""

from app.cli import main

main()
