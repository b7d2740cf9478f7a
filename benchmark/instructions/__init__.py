"""How often `do` makes exactly the change that a plain instruction asks for."""
