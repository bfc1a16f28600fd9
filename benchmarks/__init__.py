"""Times hcp against JAX and PyTorch. The product never imports this package."""
