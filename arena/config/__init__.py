"""This package reads settings from a tournament file, its roster, or a script's arguments.

It opens no store.
"""
