"""Binding: check what a domain file says against its types, and make rules that can be judged."""
