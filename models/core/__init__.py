"""What all families of models share: array types, the layout of labels, sums over partitions."""
