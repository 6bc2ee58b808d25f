"""The game itself: rules, scoring, dice, the referee and its records. No input or output."""
