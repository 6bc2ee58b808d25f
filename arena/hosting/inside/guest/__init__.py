"""What runs in WebAssembly, around the same loading and answering code as everywhere else."""
