"""bluffsolve"""
