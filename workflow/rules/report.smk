"""From the analyses to reports/."""


rule findings:
    """Add the other analyses to the main four, and weigh the evidence into verdicts."""
    input:
        rules.goodness_of_fit.output[0],
        rules.histogram_error.output[0],
        rules.sevens_per_seat.output[0],
        rules.droughts_across_reshuffles.output[0],
    output:
        "data/.runs/{run}/findings.json",
        directory("data/.runs/{run}/frames"),
    log:
        "data/.runs/{run}/logs/findings.log",
    threads: 2
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    params:
        step=step_command,
    shell:
        "{params.step:q} findings {wildcards.run} {threads} {input} > {log} 2>&1"


rule render:
    """Write the HTML, the PDF and the CSV tables."""
    input:
        rules.findings.output,
    output:
        "data/.runs/{run}/audit.html",
        "data/.runs/{run}/audit.pdf",
        directory("data/.runs/{run}/tables"),
    log:
        "data/.runs/{run}/logs/render.log",
    threads: 2
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    params:
        step=step_command,
    shell:
        "{params.step:q} render {wildcards.run} {threads} > {log} 2>&1"


rule publish:
    """Put the reports in place, with a dated copy, the index and the metrics."""
    input:
        rules.render.output,
    output:
        "data/.runs/{run}/publish.json",
    log:
        "data/.runs/{run}/logs/publish.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
    conda:
        ENVIRONMENT
    params:
        step=step_command,
    shell:
        "{params.step:q} publish {wildcards.run} {threads} > {log} 2>&1"
