"""From a domain file's shapes to types and rules that are ready to judge."""
