"""The site of `arena serve`. It needs the extra [web]."""
