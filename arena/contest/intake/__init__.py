"""This package takes in what people hand in, by a download or by an upload to the site."""
