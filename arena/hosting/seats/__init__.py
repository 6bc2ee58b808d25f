"""A bot at the table. Wherever its code runs, the referee talks to a `Seat`."""
