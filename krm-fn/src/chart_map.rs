//! `ha-transform chart-map`.

use anstyle::Style;
use anyhow::{Context, ensure};
use gitops_render::{Helm, TextFile};
use ha_transform::ChartMapper;
use kustomize_krm::Value;

use crate::cli::ChartMapOptions;
use crate::{Status, terminal};

pub(crate) fn run(options: &ChartMapOptions, helm: &Helm) -> anyhow::Result<Status> {
    let chart = if options.chart.exists() {
        ensure!(
            options.version.is_none(),
            "`--version` is for a chart in a repository, and this one is on disk"
        );
        helm.open(&options.chart)
    } else {
        helm.pull(options.chart.as_os_str(), options.version.as_deref())
    };
    let chart =
        chart.with_context(|| format!("cannot use the chart {}", options.chart.display()))?;
    let mut mapper = ChartMapper::new(chart).for_sources(options.source.clone());
    for file in &options.values {
        mapper = mapper.with_values(Value::parse(TextFile::read(file)?.source())?);
    }

    let result = mapper.map(|subject| terminal::tell(Style::new().dimmed(), "trying", subject))?;
    for gap in &result.gaps {
        terminal::note(gap);
    }
    terminal::emit(&result.yaml).map(|()| Status::Done)
}
