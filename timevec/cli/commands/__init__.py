"""The commands. ``--help`` imports them all, so they reach the library through ``tv``, or import it in a function."""
