"""A list in the bots folder has what each person has handed in, and shows which of it counts."""
