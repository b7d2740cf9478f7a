"""The pure core: a domain, a state and a transaction go in; an effect or diagnostics come out."""
