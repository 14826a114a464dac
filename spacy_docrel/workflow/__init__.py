"""A lab protocol as actions that a program can follow."""
