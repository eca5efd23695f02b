"""What every solver shares: budgets, threads, kernels, SIMD, random numbers and statistics."""
