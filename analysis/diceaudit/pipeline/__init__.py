"""The jobs of the Snakemake DAG, and what starts them."""
