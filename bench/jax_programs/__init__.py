"""Ordinary programs on JAX's libraries, which know nothing of jitc. Each prints one number."""
