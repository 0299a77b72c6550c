"""One function per Snakemake rule or command: load, call, save."""
