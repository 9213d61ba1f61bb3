"""Sub-trajectory clustering (TRACLUS) and classification (TraClass)."""
