"""From record files to the changes that they make. The store is only read."""


checkpoint survey:
    """Find the files that are new or changed, fetch from the databases, and share them out."""
    output:
        "data/.runs/{run}/survey.json",
    log:
        "data/.runs/{run}/logs/survey.log",
    localrule: True
    threads: 2
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    params:
        step=step_command,
    shell:
        "{params.step:q} survey {wildcards.run} {threads} > {log} 2>&1"


rule read:
    """Read a shard of the files into Parquet."""
    input:
        rules.survey.output,
    output:
        "data/.runs/{run}/read/{shard}.json",
    log:
        "data/.runs/{run}/logs/read-{shard}.log",
    threads: threads_to_read
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    params:
        step=step_command,
    shell:
        "{params.step:q} read {wildcards.run} {threads} {wildcards.shard} > {log} 2>&1"


checkpoint merge:
    """Tell new games from known, grown and contradicting ones."""
    input:
        rules.survey.output,
        read_shards,
    output:
        "data/.runs/{run}/merge.json",
    log:
        "data/.runs/{run}/logs/merge.log",
    threads: 2
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    params:
        step=step_command,
    shell:
        "{params.step:q} merge {wildcards.run} {threads} > {log} 2>&1"
