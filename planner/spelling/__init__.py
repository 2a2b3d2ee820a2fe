"""How names are split into words, shortened and indexed, in many languages."""
