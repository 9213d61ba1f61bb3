"""Groups of objects that travel together (Tang et al., 2012), in stored tracks and in streams."""
