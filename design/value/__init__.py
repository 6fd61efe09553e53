"""What clues are worth, as rankings and plans both need it: the screen, losses and joints."""
