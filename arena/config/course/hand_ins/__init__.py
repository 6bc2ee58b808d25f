"""What each person has handed in, and which of it counts. The list lies in the bots folder."""
