"""Taking in what people hand in: downloads, uploads to the site, and their links."""
