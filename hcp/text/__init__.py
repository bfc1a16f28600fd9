"""Texts: reading them, numbering their symbols, and finding their conflicts."""
