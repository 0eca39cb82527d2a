"""Fits to a Dask DataFrame, for data that one machine cannot hold. Only this package imports Dask."""
