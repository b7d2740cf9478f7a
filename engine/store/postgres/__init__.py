"""A world as one schema of a PostgreSQL database. Only `address` works without psycopg."""
