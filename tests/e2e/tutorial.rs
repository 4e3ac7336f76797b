//! The tutorial from end to end, and the README's and the recipes' files on its repository.

use serde_yaml::Value;

use crate::manual::PRELUDE;
use crate::support::{Finished, Sandbox, all_of, budgets, files_in, read, repository};

const NEXT_BLOCK: &str = "-- next block --";

/// The blocks of a page that are in this language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = read(page);
    let fenced = page.split("```").skip(1).step_by(2);
    let own = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    own.map(str::to_owned).collect()
}

/// With the example in `clone`, and a home of its own.
fn clone() -> Sandbox {
    let files = files_in(&repository().join("examples/tutorial"));
    let sandbox = Sandbox::new().with(".home/.gitconfig", "");
    files.iter().fold(sandbox, |sandbox, (name, text)| {
        sandbox.with(&format!("clone/examples/tutorial/{name}"), text)
    })
}

/// Runs the tutorial's first blocks, and then `more` in the repository that they leave.
fn follow(sandbox: &Sandbox, count: usize, more: &str) -> Finished {
    let setup = PRELUDE.lines().filter(|own| !own.starts_with("git init"));
    let setup = setup.collect::<Vec<_>>().join("\n");
    let steps = blocks("docs/tutorial.md", "sh").into_iter().take(count);
    let steps: String = steps
        .map(|own| own + "echo '" + NEXT_BLOCK + "'\n")
        .collect();
    sandbox.shell(&format!("{setup}\nexec 2>&1\ncd clone\n{steps}{more}"))
}

/// Up to the commit of the policy and the baseline.
const TO_THE_GATE: usize = 5;

#[test]
#[ignore = "needs git and kustomize"]
fn each_step_prints_what_the_tutorial_shows() {
    let output = follow(&clone(), usize::MAX, "ha-transform check .").ok();
    let page = read("docs/tutorial.md");
    let (mut outputs, mut printed, mut compared) = (output.split(NEXT_BLOCK), "", 0);
    for block in page.split("```").skip(1).step_by(2) {
        let Some(shown) = block.strip_prefix("text\n") else {
            printed = outputs.next().unwrap();
            continue;
        };
        let mut rest = printed;
        for run in shown.split("...\n") {
            let found = rest.split_once(run);
            rest = found.unwrap_or_else(|| panic!("no\n{run}in\n{printed}")).1;
        }
        compared += 1;
    }
    assert!(compared > 5, "{compared}");
}

#[test]
#[ignore = "needs git and kustomize"]
fn the_policy_that_init_prints_works_as_the_readmes_transformer() {
    let entry = &blocks("README.md", "yaml")[0];
    let script = format!(
        "cd overlays/prod\nha-transform init . | sed '/name: web}}/{{n;s/hold/service/;}}' > ../policy\nmv ../policy ha.yaml\n\
         echo '{entry}' >> kustomization.yaml\nkustomize build --enable-alpha-plugins --enable-exec > ../../../built.yaml"
    );
    let sandbox = clone();
    follow(&sandbox, 1, &script).ok();
    let built = sandbox.read("built.yaml");
    let counts = all_of("Deployment", &built)
        .into_iter()
        .map(|own| own["spec"]["replicas"].clone());
    assert_eq!(counts.collect::<Vec<_>>(), [1, 2]);
    assert_eq!(budgets(&built).len(), 2);
}

#[test]
#[ignore = "needs git and kustomize"]
fn a_development_cluster_keeps_one_replica() {
    let (entry, command) = (
        &blocks("docs/recipes.md", "yaml")[0],
        &blocks("docs/recipes.md", "sh")[0],
    );
    let script = format!(
        "cp -r overlays/staging overlays/dev\nsed -i s/staging/dev/ overlays/dev/*\necho '{entry}' >> ha.yaml\n{command}\n\
         for own in dev prod; do kustomize build overlays/$own > ../$own.yaml; done"
    );
    let sandbox = clone();
    follow(&sandbox, TO_THE_GATE, &script).ok();
    let [dev, prod] = ["dev.yaml", "prod.yaml"].map(|own| sandbox.read(own));
    assert!(
        prod.contains("replicas: 2") && !dev.contains("replicas: 2"),
        "{dev}"
    );
    assert!(
        budgets(&dev).len() == 1 && !dev.contains("topologySpread"),
        "{dev}"
    );
}

/// Neither service runs here, so the jobs' own checks are run with their variables set.
#[test]
#[ignore = "needs actionlint, git and kustomize"]
fn the_ci_recipes_fail_on_a_new_finding_and_leave_a_comment() {
    let files = blocks("docs/recipes.md", "yaml");
    let [github, gitlab] = [1, 2].map(|own| serde_yaml::from_str::<Value>(&files[own]).unwrap());
    Sandbox::new().pipe(&files[1], "actionlint -").ok();
    let lines = gitlab["availability"]["script"]
        .as_sequence()
        .unwrap()
        .iter();
    let of_gitlab: String = lines
        .map(|own| own.as_str().unwrap().to_owned() + "\n")
        .collect();
    let of_github = github["jobs"]["check"]["steps"][2]["run"].as_str().unwrap();
    for (job, comment) in [(of_github, "comment.md"), (&of_gitlab, "shop/comment.md")] {
        let script = format!(
            "sed s/web/api/ base/web.yaml > base/api.yaml\n\
             echo '- api.yaml' >> base/kustomization.yaml\nsed -i 's/replicas: 1/replicas: 3/' base/api.yaml\n\
             git add --all && git commit --quiet --message api\n\
             RUNNER_TEMP=.. CI_PROJECT_DIR=$PWD CI_JOB_ID=1 CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD^)\n{job}"
        );
        let sandbox = clone();
        follow(&sandbox, TO_THE_GATE, &script).exits(1);
        let comment = sandbox.read(comment);
        assert!(
            comment.contains("`Deployment prod/api`") && !comment.contains("prod/web"),
            "{comment}"
        );
        assert!(
            comment.contains("This adds 6 replicas, which request 1500m of CPU and 1.5Gi"),
            "{comment}"
        );
    }
}
