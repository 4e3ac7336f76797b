//! How builds and charts are rendered, as the arguments say.

use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use gitops_render::Options;

use crate::cli::BuildOptions;
use crate::terminal;

pub(crate) fn options(flags: &BuildOptions) -> anyhow::Result<Options> {
    // `--fetch` makes the folder that it fills.
    for folder in flags.charts.iter().skip(usize::from(flags.fetch)) {
        ensure!(
            folder.exists(),
            "there is no folder of charts at {}",
            folder.display()
        );
    }
    let (mut options, own) = (
        Options::default(),
        dirs::cache_dir().map(|own| own.join("ha-transform")),
    );
    let cache = own.filter(|_| !flags.no_cache);
    options.fetch = flags.fetch;
    options.charts.clone_from(&flags.charts);
    if flags.fetch && flags.charts.is_empty() {
        options
            .charts
            .extend(cache.iter().map(|own| own.join("charts")));
    }
    options.cache = cache.map(|own| own.join("renders"));
    options.time_limit = Duration::from_secs(flags.build_timeout.into());
    options.on_progress = Arc::new(|progress| {
        let rendering = format!("{} rendered; rendering {}", progress.done, progress.subject);
        terminal::progress(Some(rendering.as_str()).filter(|_| progress.running > 0));
    });
    Ok(options)
}
