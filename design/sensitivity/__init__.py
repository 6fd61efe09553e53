"""What an answer and its advice depend on: relaxations, sweeps and bounds."""
