"""The exports of labelling tools and crowd platforms, one file each."""
