//! CPU time and peak memory beside `yq`, `kustomize` and a bare pass of the parser.
//!
//! Run it with `tests/with-tools cargo bench --bench versus`. It needs `bash` and GNU `time`.
//! Set `HA_TRANSFORM_CORPUS` to a folder of rendered manifests to measure those too.

#![allow(clippy::print_stdout, reason = "the table is the point")]

mod dump;
mod inputs;
#[path = "../support/meter.rs"]
mod meter;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use tempfile::TempDir;

use self::meter::{Cost, compare};

const OURS: &str = env!("CARGO_BIN_EXE_ha-transform");
const YQ: &str = r#"(select(.kind == "Deployment") | .spec.replicas) = 2"#;
const YQ_IN_LIST: &str = r#"(.items[] | select(.kind == "Deployment") | .spec.replicas) = 2"#;
const PATCH: &str = "patches:\n- target: {kind: Deployment}\n  patch: '- {op: add, path: /spec/replicas, value: 2}'\n";
const NODES: &str = "apiVersion: ha-transform.dev/v1\nkind: HighAvailability\nspec:\n  cluster:\n    nodes: [{name: worker, count: 100, cpu: 4, memory: 16Gi, zones: [a, b, c]}]\n";

const LENIENT: &str =
    "apiVersion: ha-transform.dev/v1\nkind: HighAvailability\nspec: {failOn: error}\n";

struct Bench(TempDir);

fn main() -> Result<()> {
    if env::args().any(|argument| argument == "--parse") {
        let text = io::read_to_string(io::stdin())?;
        let options = granit_parser::options! { emit_comments: false };
        return Ok(
            granit_parser::Parser::new_from_str_with_options(&text, options)
                .try_for_each(|event| event.map(drop))?,
        );
    }
    let bench = Bench(TempDir::new()?);
    println!("| Input | CPU | Peak memory (limit) | Compared |\n|---|---|---|---|");
    if let Some(folder) = env::var_os("HA_TRANSFORM_CORPUS") {
        let stream = inputs::corpus(Path::new(&folder))?;
        bench.corpus(
            "The corpus as one ResourceList",
            &inputs::resource_list(&stream),
            YQ_IN_LIST,
        )?;
        bench.corpus("The corpus as one stream", &stream, YQ)?;
        let anchored = stream + "---\nlast: &anchor value\n";
        bench.corpus("The same, ending in an anchor", &anchored, YQ)?;
    }
    bench.generated("with Services", inputs::PLAIN)?;
    bench.generated_list()?;
    let related = inputs::plain_with("serviceAccountName: web", "") + inputs::RELATED;
    bench.generated("with an HPA, a budget and RBAC too", &related)?;
    let sized = inputs::plain_with("", "resources: {requests: {cpu: 100m, memory: 256Mi}}");
    let policy = bench.write("ha.yaml", NODES)?;
    bench.against_kustomize("1,000 with Services", inputs::PLAIN, &[OURS], PATCH)?;
    bench.against_kustomize(
        "`drill` of 1,000 on 100 nodes",
        &sized,
        &[OURS, "drill", "--config", path(&policy)?],
        "",
    )?;
    bench.dump()
}

impl Bench {
    fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.0.path().join(name);
        fs::write(&path, text)?;
        Ok(path)
    }

    fn corpus(&self, name: &str, text: &str, expression: &str) -> Result<()> {
        let (input, this) = (self.write("input.yaml", text)?, env::current_exe()?);
        let [ours, parser, yq] = compare([
            (&[OURS], &input),
            (&[path(&this)?, "--parse"], &input),
            (&["yq", expression], &input),
        ])?;
        let compared = format!(
            "{}; {:.2} times the parser's time",
            faster(ours, yq, "yq"),
            ours.seconds / parser.seconds
        );
        row(name, &input, ours, &compared)
    }

    fn generated(&self, name: &str, template: &str) -> Result<()> {
        let small = self.write("small.yaml", &inputs::repeated(template, 1_000))?;
        let large = self.write("large.yaml", &inputs::repeated(template, 10_000))?;
        let [thousand, ours, yq] =
            compare([(&[OURS], &small), (&[OURS], &large), (&["yq", YQ], &large)])?;
        let compared = format!(
            "{}; {:.1} times the time for 1,000",
            faster(ours, yq, "yq"),
            ours.seconds / thousand.seconds
        );
        row(&format!("10,000 {name}"), &large, ours, &compared)
    }

    fn generated_list(&self) -> Result<()> {
        let list = inputs::resource_list(&inputs::repeated(inputs::PLAIN, 10_000));
        let input = self.write("input.yaml", &list)?;
        let [ours, yq] = compare([(&[OURS], &input), (&["yq", YQ_IN_LIST], &input)])?;
        let name = "The same as a ResourceList, with 60,000 results";
        row(name, &input, ours, &faster(ours, yq, "yq"))
    }

    fn dump(&self) -> Result<()> {
        let input = self.write("input.yaml", &dump::cluster())?;
        // The meter takes any other exit status for a failure.
        let policy = self.write("ha.yaml", LENIENT)?;
        let [check, drill, yq] = compare([
            (&[OURS, "check", "--config", path(&policy)?], &input),
            (&[OURS, "drill", "--as-written"], &input),
            (&["yq", "."], &input),
        ])?;
        let both = Cost {
            seconds: check.seconds + drill.seconds,
            ..check
        };
        let compared = format!("with the next row, {}", faster(both, yq, "yq"));
        row(
            "`check` of a dump of 5,000 pods on 200 nodes",
            &input,
            check,
            &compared,
        )?;
        row(
            "`drill` of the same",
            &input,
            drill,
            &faster(drill, yq, "yq"),
        )
    }

    /// `more` goes in the kustomization.
    fn against_kustomize(
        &self,
        name: &str,
        template: &str,
        command: &[&str],
        more: &str,
    ) -> Result<()> {
        let input = self.write("input.yaml", &inputs::repeated(template, 1_000))?;
        self.write(
            "kustomization.yaml",
            &format!("resources: [input.yaml]\n{more}"),
        )?;
        let [ours, kustomize] = compare([
            (command, &input),
            (&["kustomize", "build", path(self.0.path())?], &input),
        ])?;
        row(
            name,
            &input,
            ours,
            &faster(ours, kustomize, "`kustomize build`"),
        )
    }
}

fn path(path: &Path) -> Result<&str> {
    path.to_str().context("a path is not UTF-8")
}

fn faster(ours: Cost, other: Cost, name: &str) -> String {
    format!(
        "{:.1} times as fast as {name}",
        other.seconds / ours.seconds
    )
}

fn row(name: &str, input: &Path, cost: Cost, compared: &str) -> Result<()> {
    let limit = 20.0 + 4.0 * (meter::size(input)? + cost.output_bytes) / 1e6;
    println!(
        "| {name} | {:.3} s | {:.0} MB ({limit:.0}) | {compared} |",
        cost.seconds,
        cost.peak_bytes / 1e6
    );
    Ok(())
}
