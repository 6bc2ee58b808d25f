"""This package shows and digests a stored run, and tells what has changed since the last one."""
