"""How settings are declared, and how YAML becomes them. Knows no particular key."""
