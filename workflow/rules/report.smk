FIGURE_INPUTS = {
    "text": [rules.corpus.output.text, rules.conflicts.output.levels],
    "network": [rules.corpus.output.text],
    "loss": rules.train.output,
    "heatmap": rules.train.output,
    "floor": [*rules.train.output, rules.conflicts.output.floor],
    "recall": [rules.recall.output.table],
    "claims": rules.statistics.output,
    "method": [],
}


rule figure:
    input:
        lambda wildcards: FIGURE_INPUTS[wildcards.figure],
        plan.figure_style,
    output:
        report(
            RESULTS / "figures/{figure}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
        [RESULTS / f"figures/{{figure}}.{suffix}" for suffix in plan.figure_suffixes[1:]],
    log:
        RESULTS / "logs/figure-{figure}.log",
    params:
        request=reads("figure"),
        launcher=launcher,
        caption=lambda wildcards: CAPTIONS[wildcards.figure].text,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE


rule figures:
    input:
        expand(rules.figure.output, figure=CAPTIONS),
    params:
        forces="figure",


rule report:
    input:
        rules.corpus.output,
        rules.statistics.output,
        rules.recall.output,
        rules.figures.input,
    output:
        report(
            RESULTS / "report.html",
            caption="../report/report.rst",
            category="Verdicts",
            labels={"page": "report"},
        ),
    log:
        RESULTS / "logs/report.log",
    params:
        request=reads("report"),
        launcher=launcher,
    localrule: True
    conda:
        plan.environment
    shell:
        STAGE
