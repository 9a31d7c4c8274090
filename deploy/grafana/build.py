"""Builds the dashboard. After a change, run `python -m deploy.grafana.build`."""

from pathlib import Path

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as choices
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models import units

from belieftrack_worker import metrics as m

TARGET = Path(__file__).with_name("dashboards") / "belieftrack.json"
SOURCE = models.DataSourceRef(type_val="prometheus", uid="${datasource}")
CHOSEN = '{job="$job",instance=~"$instance"}'
PER_SECOND = units.CountsPerSecond


def total(name: str, by: str = "") -> str:
    return f"sum by ({by}) ({name}{CHOSEN})"


def rate(name: str, by: str = "") -> str:
    return f"sum by ({by}) (rate({name}{CHOSEN}[$__rate_interval]))"


def quantile(share: float, histogram: m.Histogram) -> str:
    buckets = rate(f"{histogram.name}_bucket", f"le,{histogram.label}".rstrip(","))
    return f"histogram_quantile({share}, {buckets})"


def mean(histogram: m.Histogram) -> str:
    return f"{rate(histogram.name + '_sum')} / {rate(histogram.name + '_count')}"


def spread(histogram: m.Histogram) -> dict[str, str]:
    return {"p50": quantile(0.5, histogram), "p99": quantile(0.99, histogram)}


def query(expression: str, legend: str, number: int = 0) -> prometheus.Dataquery:
    return prometheus.Dataquery().expr(expression).legend_format(legend).ref_id(chr(65 + number))


def figure(title: str, meaning: str, unit: str, expression: str, legend: str = "") -> stat.Panel:
    return (
        stat.Panel()
        .title(title)
        .description(meaning)
        .datasource(SOURCE)
        .unit(unit)
        .span(4)
        .height(4)
        .color_mode(choices.BigValueColorMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["last"]))
        .with_target(query(expression, legend).instant())
    )


def graph(title: str, meaning: str, unit: str, lines: dict[str, str]) -> timeseries.Panel:
    legend = common.VizLegendOptions().show_legend(True).placement(choices.LegendPlacement.BOTTOM)
    return (
        timeseries.Panel()
        .title(title)
        .description(meaning)
        .datasource(SOURCE)
        .unit(unit)
        .min(0)
        .span(8)
        .height(8)
        .fill_opacity(10)
        .legend(legend.display_mode(choices.LegendDisplayMode.LIST))
        .tooltip(common.VizTooltipOptions().mode(choices.TooltipDisplayMode.MULTI))
        .targets([query(text, name, n) for n, (name, text) in enumerate(lines.items())])
    )


def plain(title: str, metric: m.Metric, unit: str, by: str = "") -> timeseries.Panel:
    """A graph of one metric, in the way that suits its kind."""
    if isinstance(metric, m.Histogram):
        return graph(title, metric.meaning, unit, spread(metric))
    by = by or metric.label
    combine = rate if isinstance(metric, m.Counter) else total
    legend = "{{" + by + "}}" if by else title
    return graph(title, metric.meaning, unit, {legend: combine(metric.name, by)})


def several(title: str, unit: str, **shown: m.Metric) -> timeseries.Panel:
    meaning = "\n".join(f"- {name}: {metric.meaning}" for name, metric in shown.items())
    lines = {
        name: (rate if isinstance(metric, m.Counter) else total)(metric.name)
        for name, metric in shown.items()
    }
    return graph(title, meaning, unit, lines)


def rows() -> dict[str, list[stat.Panel | timeseries.Panel]]:
    latency, short, share = m.EVENT_TO_BELIEF, units.Short, units.PercentUnit
    stage_time = {"{{stage}}": rate(m.STAGE.name + "_sum", "stage")}
    empty = f"{rate(m.EMPTY_LISTS.name)} / {rate(m.TURNS.name)}"
    versions = total(m.VERSIONS.name, "release,directory,model")
    recoveries = f"increase({m.RECOVERY.name}_sum{CHOSEN}[$__rate_interval])"
    return {
        "Now": [
            figure("Ready workers", m.READY.meaning, short, total(m.READY.name)),
            figure("Turns", m.TURNS.meaning, PER_SECOND, rate(m.TURNS.name)),
            figure("Event to belief, p99", latency.meaning, units.Seconds, quantile(0.99, latency)),
            figure("Lag", m.LAG.meaning, short, total(m.LAG.name)),
            figure("Live dialogs", m.LIVE_DIALOGS.meaning, short, total(m.LIVE_DIALOGS.name)),
            figure("Failed reloads", m.RELOAD_FAILED.meaning, short, total(m.RELOAD_FAILED.name)),
        ],
        "Speed": [
            plain("Event to belief", latency, units.Seconds),
            plain("Turns by worker", m.TURNS, PER_SECOND, by="instance"),
            plain("Lag by input", m.LAG, short),
            graph(
                "Stages, p99",
                m.STAGE.meaning,
                units.Seconds,
                {"{{stage}}": quantile(0.99, m.STAGE)},
            ),
            graph("Where the time goes", "Share of one worker's time.", share, stage_time),
            plain("Batch size", m.BATCH, short),
        ],
        "Events": [
            several(
                "Events",
                PER_SECOND,
                read=m.EVENTS,
                repeated=m.REPEATED,
                rerouted=m.REROUTED,
                late=m.LATE,
            ),
            plain("Dead letters", m.DEAD_LETTERS, PER_SECOND),
            plain("Timeouts", m.TIMEOUTS, PER_SECOND),
        ],
        "Beliefs and drift": [
            graph("Top belief, mean", m.TOP_BELIEF.meaning, share, {"top": mean(m.TOP_BELIEF)}),
            graph("Unlisted, mean", m.UNLISTED.meaning, share, {"unlisted": mean(m.UNLISTED)}),
            plain("Advice", m.ADVICE, PER_SECOND),
            graph("Empty lists", m.EMPTY_LISTS.meaning, share, {"empty": empty}),
            plain("List length", m.LIST_LENGTH, short),
            graph(
                "Workers by version",
                m.VERSIONS.meaning,
                short,
                {"{{release}} {{directory}} {{model}}": versions},
            ),
        ],
        "State": [
            several(
                "Dialogs",
                short,
                live=m.LIVE_DIALOGS,
                stored=m.STORED_DIALOGS,
                waiting=m.WAITING_DIALOGS,
            ),
            plain("Size of a dialog", m.STATE_SIZE, units.BytesIEC),
            plain("Disk", m.STORE_SIZE, units.BytesIEC, by="instance"),
        ],
        "Workers": [
            plain("Partitions", m.PARTITIONS, short, by="instance"),
            several("Changes of owner", PER_SECOND, assigned=m.REBALANCES, fenced=m.FENCED),
            graph(
                "Time in recovery", m.RECOVERY.meaning, units.Seconds, {"{{instance}}": recoveries}
            ),
            plain("Left to recover", m.RECOVERY_REMAINING, short, by="instance"),
            graph(
                "CPU",
                "Cores in use. A worker can use about one.",
                short,
                {"{{instance}}": rate("process_cpu_seconds_total", "instance")},
            ),
            graph(
                "Memory",
                "Resident, with the mapped index that workers on a host share.",
                units.BytesIEC,
                {"{{instance}}": total("process_resident_memory_bytes", "instance")},
            ),
        ],
    }


def variable(name: str, selector: str = "") -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(name)
        .datasource(SOURCE)
        .query(f"label_values({m.READY.name}{selector}, {name})")
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
    )


def build() -> str:
    everyone = models.VariableOption(text="All", value="$__all")
    instance = variable("instance", '{job="$job"}').multi(True).include_all(True)
    board = (
        dashboard.Dashboard("belieftrack")
        .uid("belieftrack")
        .refresh("10s")
        .time("now-30m", "now")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .with_variable(dashboard.DatasourceVariable("datasource").type("prometheus"))
        .with_variable(variable("job"))
        .with_variable(instance.all_value(".*").current(everyone))
    )
    for title, panels in rows().items():
        board.with_row(dashboard.Row(title))
        for panel in panels:
            board.with_panel(panel)
    return JSONEncoder(sort_keys=True, indent=1).encode(board.build()) + "\n"


if __name__ == "__main__":
    TARGET.write_text(build())
