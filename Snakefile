"""Audits the records in data/records/: records → store → analyses → findings → reports.

Settings come from config.yaml, if there is one; workflow/config.yaml shows them all.
"""


include: "workflow/rules/common.smk"
include: "workflow/rules/load.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/study.smk"


rule all:
    default_target: True
    input:
        launch.published,
