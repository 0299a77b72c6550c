"""The four main analyses. Each is a target too, which gives reports/tables/NAME.csv.

Their findings outlast a run, and Snakemake makes them again when the store has changed.
"""


# They have no wildcard to name the run by, so a job on another node could not find its folder.
localrules:
    histogram_error,
    sevens_per_seat,
    droughts_across_reshuffles,
    goodness_of_fit,


rule histogram_error:
    """Histogram error in rolling windows and over the calendar, beside sound games."""
    input:
        launch.loaded,
    output:
        results_of("histogram_error"),
    log:
        log_of("histogram_error"),
    threads: 1
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    params:
        step=step_command,
        run=run_name,
        targets=launch.asked_tables,
    shell:
        "{params.step:q} analyse {params.run} {threads} {output} {params.targets} > {log} 2>&1"


use rule histogram_error as sevens_per_seat with:
    output:
        results_of("sevens_per_seat"),
    log:
        log_of("sevens_per_seat"),


use rule histogram_error as droughts_across_reshuffles with:
    output:
        results_of("droughts_across_reshuffles"),
    log:
        log_of("droughts_across_reshuffles"),


use rule histogram_error as goodness_of_fit with:
    output:
        results_of("goodness_of_fit"),
    log:
        log_of("goodness_of_fit"),


rule table:
    """For asking for one of these tables by its path."""
    input:
        results_of("{analysis}")[1],
    output:
        "reports/tables/{analysis}.csv",
    log:
        log_of("table-{analysis}"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "cp {input} {output} 2> {log}"
