"""`python -m report` is the `worked-ml` command of a checkout."""

from .cli import main

main()
