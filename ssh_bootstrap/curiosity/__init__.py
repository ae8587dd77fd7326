"""Intelligent Adaptive Curiosity (Oudeyer et al. 2005), in place of random babbling."""
