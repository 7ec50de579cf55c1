"""Point estimates: votes, EM and the minimax coordinate descent. None imports PyMC."""
